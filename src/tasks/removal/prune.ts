import { Failure } from '../../errors.ts';
import type { Landing } from '../../git/landed.ts';
import type { Warn } from '../../store/read.ts';
import { busySession, sessionsNow } from '../busy.ts';
import type { Task } from '../record.ts';
import { uncommittedWork, worktreeStateOf } from '../worktree-state.ts';
import { removeTask } from './remove.ts';
import { requireRemovable } from './unsaved-work.ts';

/** Removes a task that has landed. Fails with the reason if it must stay. */
export async function pruneTask(
  task: Task,
  { dryRun, note }: { dryRun?: boolean; note: Warn },
): Promise<void> {
  const sessions = await sessionsNow();
  if (busySession(task, sessions)) throw new Failure('Its agent is busy.');
  const { present, head, tip, checkedOut } = await worktreeStateOf(task);
  if (present && (await uncommittedWork(task.directory)).length > 0)
    throw new Failure('It has uncommitted work.');
  if (present && head !== tip)
    throw new Failure(`Its worktree has moved on to ${checkedOut ?? 'no branch'}.`);
  if (dryRun) await requireRemovable(task, {});
  else await removeTask(task, { sessions, note });
}

/** Removal proves by content that the base holds the work, here as anywhere. */
export async function removeLanded(task: Task, landed: Landing, note: Warn): Promise<true> {
  const sessions = await sessionsNow();
  if (busySession(task, sessions)) throw new Failure('Its agent has started on something new.');
  await removeTask({ ...task, landed }, { sessions, note });
  return true;
}
