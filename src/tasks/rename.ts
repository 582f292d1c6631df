import { dirname, join } from 'node:path';
import { withMergeLock } from '../checks/clean-checkout.ts';
import { Failure } from '../errors.ts';
import { headsRef, localBranches, remoteBranches } from '../git/branches.ts';
import { askGit, git } from '../git/run.ts';
import { listWorktrees, operationOn } from '../git/worktrees.ts';
import { uninterrupted } from '../host/caller.ts';
import { tellWatcher } from '../sessions/inbox/wake.ts';
import { withLock } from '../store/lock.ts';
import type { Warn } from '../store/read.ts';
import { requireFreeBranch, requireUnusedName } from './creation/plan.ts';
import { begin, end } from './journal.ts';
import { logEvent } from './log.ts';
import { changeQueued } from './queue/change.ts';
import type { Queued } from './queue/record.ts';
import { loadTasks, reloadTask, type Task } from './record.ts';
import { loadRemovedTasks, saveRemovedTask } from './removal/removed.ts';
import { saveTask } from './update.ts';
import { renameWindows } from './window.ts';

export type Names = Pick<Task, 'name' | 'branch'>;

/** Its folder stays where it is, since an agent may be at work in it. The caller holds the task's lock. */
export async function renameTask(task: Task, name: string, note: Warn): Promise<Names> {
  if (task.auto?.step === 'testing')
    throw new Failure(`${task.name} is being tested, to land.`, { code: 'locked', hint: 'Let that finish.' });
  const others = () => loadTasks(() => {}).filter(({ id }) => id !== task.id);
  requireUnusedName({ ...task, name }, others());
  const to = { name, branch: await branchFor(task, name, note) };
  const rename = () =>
    uninterrupted(async () => {
      await withLock('tasks', async () => {
        requireUnusedName({ ...task, name }, others());
        begin({ operation: 'rename', task, to });
        if (to.branch !== task.branch)
          await git(task.repository.commonDir, ['branch', '-m', task.branch, to.branch]);
        saveNames(task, to);
      }).finally(() => end('rename', task));
      await renameWindows(task, name);
    });
  // A task that is stacked on it may be landing on its branch.
  const waiting = () => note(`Waiting for a merge in ${task.repository.name}.`);
  await (others().some((other) => namesBranch(other, task))
    ? withMergeLock(task.repository, rename, waiting)
    : rename());
  return to;
}

/** Nothing if it has just started. */
export async function renameQueued({ task, order }: Queued, name: string): Promise<Names | undefined> {
  const isTakenUp = (order.branch ?? order.pr) !== undefined;
  const to = { name, branch: isTakenUp ? task.branch : task.branch.slice(0, -task.name.length) + name };
  if (!isTakenUp) await requireFreeBranch(task.repository, to.branch);
  const change = { ...to, directory: join(dirname(task.directory), name) };
  if (
    !(await changeQueued(task, change, () =>
      requireUnusedName(
        { ...task, name },
        loadTasks(() => {}),
      ),
    ))
  )
    return undefined;
  logEvent({ ...task, name }, { type: 'renamed', from: task.name });
  return to;
}

/** For a renaming that was cut off. False if it had changed nothing. */
export async function finishRenaming(task: Task, to: Names): Promise<boolean> {
  if (!(await localBranches(task.repository.commonDir)).includes(to.branch)) return false;
  await withLock('tasks', async () => saveNames(task, to));
  await renameWindows(task, to.name);
  return true;
}

async function branchFor(task: Task, name: string, note: Warn): Promise<string> {
  const { repository, branch } = task;
  const reason = await whyBranchStays(task);
  if (reason) {
    note(`The branch ${branch} keeps its name: ${reason}.`);
    return branch;
  }
  const prefix = branch.endsWith(task.name)
    ? branch.slice(0, -task.name.length)
    : branch.replace(/[^/]*$/, '');
  if (prefix + name === branch) return branch;
  await requireFreeBranch(repository, prefix + name);
  if (await operationOn(branch, await listWorktrees(repository)))
    throw new Failure(`A rebase or a bisect of ${branch} is under way.`, { hint: 'Finish that first.' });
  return prefix + name;
}

async function whyBranchStays({
  repository: { commonDir },
  branch,
  owns_branch,
  pull_request,
}: Task): Promise<string | undefined> {
  if (!owns_branch) return 'ad did not make it';
  const [local, remote, upstream] = await Promise.all([
    localBranches(commonDir),
    remoteBranches(commonDir),
    askGit(commonDir, ['config', `branch.${branch}.merge`]),
  ]);
  if (!local.includes(branch)) return 'it is gone';
  const isPushed =
    pull_request || upstream === headsRef(branch) || remote.some((each) => each.endsWith(`/${branch}`));
  return isPushed ? 'it has been pushed' : undefined;
}

function namesBranch(other: Task, { repository, branch }: Task): boolean {
  return (
    other.repository.commonDir === repository.commonDir && [other.base, other.restack_onto].includes(branch)
  );
}

/** Safe to repeat. */
function saveNames(before: Task, to: Names): void {
  const renamed = <T>(branch: T) => (branch === before.branch ? to.branch : branch);
  const following = (child: Task) => ({
    ...child,
    base: renamed(child.base),
    restack_onto: renamed(child.restack_onto),
  });
  for (const other of loadTasks(() => {})) if (namesBranch(other, before)) saveTask(following(other));
  for (const removed of loadRemovedTasks(() => {}))
    if (namesBranch(removed.task, before) && removed.removed_at > before.created_at)
      saveRemovedTask({ ...removed, task: following(removed.task) });

  const stored = reloadTask(before);
  if (!stored || (stored.name === to.name && stored.branch === to.branch)) return;
  const former = [...(stored.former_branches ?? []), stored.branch].filter((branch) => branch !== to.branch);
  const task = { ...stored, ...to, former_branches: former };
  saveTask(task);
  logEvent(task, { type: 'renamed', from: before.name });
  tellWatcher();
}
