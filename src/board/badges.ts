import { CUT_SHORT } from '../sessions/record.ts';
import type { Colours } from '../text/colours.ts';
import { abridge, count, oneLine } from '../text/plain.ts';
import { type Row, testsOf } from './rows.ts';
import { conflictWithBase } from './standing.ts';

const FILES_SHOWN = 5;

/** What the row's `word` leaves to be said, with what matters most first. */
export function badgesOf(row: Row, word: string, colours: Colours): string {
  const { mergeStatus, parent, task, activity, rivals = [] } = row;
  if (word === 'landed' && !activity) return '';
  // That a landing waits for an agent which has not finished goes without saying.
  const isAuto =
    row.landing?.step === 'waiting' && word !== 'landing' && !row.landing.needsUser && row.state !== 'pr';
  const landing = isAuto ? undefined : row.landing;
  const tests = testsOf(row);
  const { ahead = 0, behind = 0, dirty, rebasing, ready, unreviewed, conflicts = [] } = mergeStatus ?? {};
  const siblings = conflicts.map((conflict) => conflict.with).filter((name) => name !== task?.base);
  const step = landing?.needsUser && landing.step === 'waiting' ? 'stuck' : landing?.step.replace('_', ' ');
  return [
    activity?.text &&
      row.group !== 'BLOCKED' &&
      activity.outcome !== 'done' &&
      colours[activity.outcome ? 'red' : 'blue'](oneLine(activity.text, 60)),
    landing &&
      word !== 'stuck' &&
      colours[landing.needsUser ? 'red' : 'blue'](word === 'landing' ? step : `landing: ${step}`),
    conflictWithBase(row) &&
      colours.red(`${word === 'conflict' ? '' : 'conflict '}with ${oneLine(task?.base ?? '')}`),
    mergeStatus?.not_ready_because === CUT_SHORT && !row.landing && colours.yellow('cut short'),
    rebasing && colours.red('rebasing'),
    tests === 'failed' && word !== 'stuck' && colours.red('tests failed'),
    tests === 'running' && word !== 'testing' && step !== 'testing' && colours.blue('testing'),
    word === 'ready' && unreviewed && colours.cyan('unreviewed'),
    ready && word !== 'ready' && !landing && colours.green('ready'),
    isAuto && colours.blue('auto'),
    task?.beaten_by && colours.magenta(`lost to ${oneLine(task.beaten_by)}`),
    rivals.length > 0 && colours.magenta(count(rivals.length, 'rival')),
    parent && colours.dim(`on ${oneLine(parent)}`),
    task?.restack_onto && colours.yellow(`to be moved onto ${oneLine(task.restack_onto)}`),
    siblings.length > 0 &&
      colours.yellow(
        `overlaps ${oneLine(siblings[0] ?? '', 20)}${siblings.length > 1 ? ` +${siblings.length - 1}` : ''}`,
      ),
    dirty && colours.yellow('dirty'),
    row.state === 'done' && word !== 'done' && !row.isParked && colours.dim('ended'),
    ahead > 0 && colours.dim(`↑${ahead}`),
    behind > 0 && colours.dim(`↓${behind}`),
  ]
    .filter(Boolean)
    .join(' ');
}

/** A conflict with the base stops a landing now. One with another task will, once that has landed. */
export function conflictLines({ mergeStatus, task }: Row, colours: Colours): string[] {
  return (mergeStatus?.conflicts ?? []).map(({ with: other, files }) => {
    const label =
      other === task?.base
        ? colours.red(`conflicts with ${oneLine(other)}:`)
        : colours.yellow(`will conflict if ${oneLine(other)} lands first:`);
    return `${label} ${oneLine(abridge(files, FILES_SHOWN).join(', '))}`;
  });
}

/** The first line of why a landing has stopped is on its row, which may be too narrow even for that. */
export function stopLines({ landing }: Row): string[] {
  return landing?.step === 'stopped'
    ? (landing.reason ?? '').split('\n').map((line) => oneLine(line, 400))
    : [];
}
