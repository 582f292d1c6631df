import type { MergeStatus } from '../tasks/merge-status/merge-status.ts';
import type { Colours } from '../text/colours.ts';
import { abridge, oneLine } from '../text/plain.ts';
import { type Row, testsOf } from './rows.ts';

const FILES_SHOWN = 5;

/** A task's standing in a few columns, with what matters most first. */
export function badgesOf(row: Row, colours: Colours): string {
  const { mergeStatus, landing, parent, task } = row;
  const tests = testsOf(row);
  const { ahead = 0, behind = 0, dirty, rebasing, ready, conflicts = [] } = mergeStatus ?? {};
  return [
    landing && colours[landing.needsUser ? 'red' : 'blue'](`landing: ${landing.step.replace('_', ' ')}`),
    tests === 'failed' && colours.red('tests failed'),
    tests === 'running' && landing?.step !== 'testing' && colours.blue('testing'),
    parent && colours.dim(`on ${oneLine(parent)}`),
    task?.restack_onto && colours.yellow(`to be moved onto ${oneLine(task.restack_onto)}`),
    conflicts.length > 0 && colours.red('conflict'),
    rebasing && colours.red('rebasing'),
    ready && !landing?.needsUser && colours.green('ready'),
    dirty && colours.yellow('dirty'),
    ahead > 0 && colours.dim(`↑${ahead}`),
    behind > 0 && colours.dim(`↓${behind}`),
  ]
    .filter(Boolean)
    .join(' ');
}

export function conflictLines(mergeStatus: MergeStatus | undefined, colours: Colours): string[] {
  return (mergeStatus?.conflicts ?? []).map(
    (conflict) =>
      `${colours.red(`conflicts with ${oneLine(conflict.with)}:`)} ${oneLine(abridge(conflict.files, FILES_SHOWN).join(', '))}`,
  );
}

/** The first line of why a landing has stopped is on its row, which may be too narrow even for that. */
export function stopLines({ landing, name }: Row, colours: Colours): string[] {
  if (landing?.step !== 'stopped') return [];
  const lines = (landing.reason ?? '').split('\n').map((line) => oneLine(line, 400));
  return [
    ...lines,
    colours.dim(`To try again, ask again with --auto. To withdraw: ad merge --no-auto ${oneLine(name)}`),
  ];
}
