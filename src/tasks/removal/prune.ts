import { existsSync } from 'node:fs';
import { Failure } from '../../errors.ts';
import { lastCommitMadeOn } from '../../git/authored.ts';
import { headsRef, resolveCommit } from '../../git/branches.ts';
import { git } from '../../git/run.ts';
import type { Warn } from '../../store/read.ts';
import { busySession, sessionsNow } from '../busy.ts';
import type { Task } from '../record.ts';
import { baseTips, hasLandedOnAny, uncommittedWork, worktreeStateOf } from '../worktree-state.ts';
import { removeTask } from './remove.ts';
import { requireRemovable } from './unsaved-work.ts';

/** Whether a task has commits of its own, and its base or the base's upstream holds them. */
export async function hasLandedWork(task: Task): Promise<boolean> {
  const cwd = task.repository.commonDir;
  if (!existsSync(cwd)) throw new Failure('Its repository is gone.');
  const [tip, bases] = await Promise.all([resolveCommit(cwd, headsRef(task.branch)), baseTips(task)]);
  const isHeld = (commit: string) => hasLandedOnAny(cwd, commit, bases);
  if (!tip || !(await isHeld(tip))) return false;
  if (await git(cwd, ['rev-list', '-1', '--no-merges', tip, '--not', ...bases])) return true;
  // From here the graph looks the same whether the base caught up with the task or the task with the base.
  if (task.pull_request?.state === 'merged') return true;
  const own = await lastCommitMadeOn(cwd, task.branch);
  return own !== undefined && isHeld(own);
}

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
