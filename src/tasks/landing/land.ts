import { asFailure, describeError } from '../../errors.ts';
import type { Landing } from '../../git/landed.ts';
import { uninterrupted } from '../../host/caller.ts';
import { readLog } from '../../store/log.ts';
import { begin, end } from '../journal.ts';
import { logEvent } from '../log.ts';
import { type Progress, step } from '../progress.ts';
import { loadTasks, rivalsOf, type Task } from '../record.ts';
import { removeLanded } from '../removal/prune.ts';
import { removeRivals } from '../removal/rivals.ts';
import { updateTask } from '../update.ts';
import { markChildren } from './children.ts';
import { fastForward, requireBaseAtRest } from './fast-forward.ts';
import { childrenToMove, restackAll } from './rebase.ts';
import { type Fetched, pushBase, requireBaseCommit, type StartingPoint } from './upstream.ts';

// The second half of a merge. Callers hold the repository's merge lock, and each task's own.

/** A task's work up to `tip`, built as `commit`. */
export interface Built extends Landing {
  task: Task;
  keep?: boolean;
}

/** Lands tasks that were built one on the other, and have passed. False if the base or the remote has moved meanwhile. */
export async function landResult(
  chain: Built[],
  { from }: StartingPoint,
  fetched: Fetched | undefined,
  progress: Progress,
): Promise<boolean> {
  const { task: last, commit: to } = chain.at(-1) as Built;
  const again = (name: string) => `${name} moved during the tests, so they run again.`;
  if (fetched) {
    const push = step(`Push to ${fetched.remote}`, async ({ skip }) => {
      await requireBaseAtRest(last);
      if ((await requireBaseCommit(last)) !== from) return skip(again(last.base));
      return (
        (await pushBase(last, fetched, to, progress.warn)) ||
        skip(again(`${fetched.remote}/${fetched.branch}`))
      );
    });
    await progress.steps([push]);
    if (!push.result) return false;
  }

  const forward = step(`Fast-forward ${last.base}`, async ({ skip }) => {
    const move = { from, to, started_at: Date.now() };
    for (const { keep = false, ...built } of chain) begin({ operation: 'merge', ...built, keep, ...move });
    const hasMoved = await uninterrupted(() =>
      fastForward(last, move, fetched ? 'ad sync' : `ad merge ${last.name}`),
    );
    return hasMoved || skip(fetched ? 'It has got commits of its own meanwhile.' : again(last.base));
  });
  try {
    await progress.steps([forward]);
  } catch (error) {
    // The journal has the next command finish this.
    if (asFailure(error).code === 'base_half_moved') throw error;
    if (!fetched) {
      for (const { task } of chain) end('merge', task);
      throw error;
    }
    progress.warn(`The work has been pushed, but ${last.base} here stays behind. ${describeError(error)}`);
  }
  const hasLanded = Boolean(fetched || forward.result);
  for (const built of chain) {
    if (hasLanded) await uninterrupted(() => recordLanding(built));
    else end('merge', built.task);
  }
  return hasLanded;
}

/** `isRepeat` where a command that was killed may have got this far. */
export async function recordLanding({ task, tip, commit }: Built, isRepeat = false): Promise<void> {
  const isLogged =
    isRepeat &&
    readLog().some(
      (event) => event.type === 'landed' && event.commit === commit && event.task_id === task.id,
    );
  if (!isLogged) logEvent(task, { type: 'landed', commit });
  await markChildren(task, task.base);
  // They are removed next, unless one is in use or its host is down.
  for (const rival of task.rivals
    ? rivalsOf(
        task,
        loadTasks(() => {}),
      )
    : [])
    await updateTask(rival, () => ({ beaten_by: task.name }));
  // So that a task which is kept never conflicts with its own landed work.
  await updateTask(task, () => ({ landed: { tip, commit }, auto: undefined }));
}

/** Moves the children of a task that has landed, and removes it unless it is kept. True if it is gone. */
export async function clearAway({ task, tip, commit, keep }: Built, progress: Progress): Promise<boolean> {
  const remove = step(`Remove ${task.name}`, () => removeLanded(task, { tip, commit }, progress.note));
  try {
    await restackAll(childrenToMove(task), progress.note);
    await removeRivals(task, progress);
    if (!keep) await progress.steps([remove]);
  } catch (error) {
    // Once the work has landed, a task that cannot be removed is no failure of the merge.
    const { message, details } = asFailure(error);
    progress.warn([`${task.name} has landed, and is kept.`, message, ...details].join(' '));
  }
  end('merge', task);
  return remove.result ?? false;
}
