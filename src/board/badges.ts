import type { MergeStatus } from '../tasks/merge-status/merge-status.ts';
import type { Colours } from '../text/colours.ts';
import { abridge, oneLine } from '../text/plain.ts';
import type { Row } from './rows.ts';

const FILES_SHOWN = 5;

/** A task's standing in a few columns, with what matters most first. */
export function badgesOf({ mergeStatus, tests }: Row, colours: Colours): string {
  const failure = (mergeStatus ?? { tests }).tests === 'failed' ? colours.red('tests failed') : '';
  if (!mergeStatus) return failure;
  const { ahead, behind, dirty, rebasing, ready, conflicts } = mergeStatus;
  return [
    failure,
    conflicts.length > 0 && colours.red('conflict'),
    rebasing && colours.red('rebasing'),
    ready && colours.green('ready'),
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
