import { existsSync } from 'node:fs';
import { Failure } from '../errors.ts';
import { lastCommitMadeOn } from '../git/authored.ts';
import { headsRef, resolveCommit } from '../git/branches.ts';
import { hasLanded } from '../git/landed.ts';
import { git } from '../git/run.ts';
import { loadSessions } from '../sessions/current.ts';
import type { Warn } from '../store/read.ts';
import { busySession } from './landing/candidate.ts';
import { loadTasks, type Task } from './record.ts';
import { removeTask } from './remove.ts';
import { requireRemovable, standingOf, uncommittedWork } from './stakes.ts';

/** Whether a task has commits of its own, and its base or the base's upstream holds them. */
async function isLanded(task: Task): Promise<boolean> {
  const cwd = task.repository.commonDir;
  const names = [headsRef(task.branch), headsRef(task.base), `${task.base}@{upstream}`];
  const [tip, ...found] = await Promise.all(names.map((name) => resolveCommit(cwd, name)));
  const bases = found.filter((base) => base !== undefined);
  const isHeld = async (commit: string) =>
    (await Promise.all(bases.map((base) => hasLanded(cwd, commit, base)))).includes(true);
  if (!tip || !(await isHeld(tip))) return false;
  if (await git(cwd, ['rev-list', '-1', '--no-merges', tip, '--not', ...bases])) return true;
  // From here the graph looks the same whether the base caught up with the task or the task with the base.
  if (task.pull_request?.state === 'merged') return true;
  const own = await lastCommitMadeOn(cwd, task.branch);
  return own !== undefined && isHeld(own);
}

/** Removes a task if it has landed, and says whether it had. Fails with the reason if it must stay. */
export async function pruneTask(
  task: Task,
  { dryRun, note }: { dryRun?: boolean; note: Warn },
): Promise<boolean> {
  if (!existsSync(task.repository.commonDir)) throw new Failure('Its repository is gone.');
  if (!(await isLanded(task))) return false;
  const quiet = () => {};
  const sessions = await loadSessions(loadTasks(quiet), quiet, { inspect: true });
  if (busySession(task, sessions)) throw new Failure('Its agent is busy.');
  const { present, head, tip, checkedOut } = await standingOf(task);
  if (present && (await uncommittedWork(task.directory)).length > 0)
    throw new Failure('It has uncommitted work.');
  if (present && head !== tip)
    throw new Failure(`Its worktree has moved on to ${checkedOut ?? 'no branch'}.`);
  if (dryRun) await requireRemovable(task, {});
  else await removeTask(task, { sessions, note });
  return true;
}
