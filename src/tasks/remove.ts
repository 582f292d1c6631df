import { existsSync } from 'node:fs';
import { Failure } from '../errors.ts';
import { deleteBranch } from '../git/branches.ts';
import { listWorktrees, removeWorktree } from '../git/worktrees.ts';
import { isWithin } from '../host/files.ts';
import { post } from '../sessions/inbox.ts';
import type { Session } from '../sessions/record.ts';
import { announceStop, endProcesses } from '../sessions/stop.ts';
import { wakeWatcher } from '../sessions/wake.ts';
import { withLock } from '../store/lock.ts';
import type { Warn } from '../store/read.ts';
import { abridge } from '../text/plain.ts';
import { isCurrentPane } from '../tmux/here.ts';
import { closePaneAfterExit } from '../tmux/windows.ts';
import { ignoredFilesIn } from './included.ts';
import { discardOldKeepsakes, saveKeepsake } from './keepsakes.ts';
import { tidyAbove, withWorktreesLock } from './places.ts';
import { forgetTask, type Task } from './record.ts';
import { nestedRepositories, type Standing, standingOf, uncommittedWork, unmergedWork } from './stakes.ts';
import { closeOtherPanes } from './window.ts';

export interface RemoveOptions {
  /** Every session there is; those of the task are stopped. */
  sessions: Session[];
  force?: boolean;
  /** A tip that has just landed, under whatever commit ids. */
  landed?: string;
  note: Warn;
}

/** The one function that removes a task. It refuses to lose work, and saves what it removes for `ad undo`. */
export async function removeTask(task: Task, options: RemoveOptions): Promise<void> {
  const hasRepository = existsSync(task.repository.commonDir);
  if (hasRepository) await requireSafe(task, options);

  const sessions = options.sessions.filter((session) => session.task_id === task.id);
  const isCaller = (session: Session) => isCurrentPane(session.tmux_server, session.tmux_pane_id);
  const others = sessions.filter((session) => !isCaller(session));
  announceStop(others);
  await endProcesses(others);
  const ownPane = await closeOtherPanes(task);

  if (hasRepository) await dismantle(task, options);
  else
    options.note(`The repository ${task.repository.root} is gone, so ${task.directory} was left as it is.`);
  await withLock('tasks', async () => forgetTask(task));
  if (ownPane) {
    announceStop(sessions.filter(isCaller));
    await closePaneAfterExit(ownPane);
  }
  // The status line must drop the task even if no session has anything to report.
  post({ session: task.id, event: { type: 'noted' } });
  wakeWatcher();
  await discardOldKeepsakes();
}

async function requireSafe(
  task: Task,
  { force, landed }: RemoveOptions,
): Promise<Standing & { nested: boolean }> {
  const standing = await standingOf(task);
  const nested = standing.present ? await nestedRepositories(task.directory) : [];
  const unsavable = nested.filter(({ hasOwnWork }) => hasOwnWork).map(({ path }) => path);
  if (unsavable.length > 0) {
    throw new Failure(`${task.name} holds repositories with work of their own, which ad cannot save:`, {
      details: unsavable,
      hint: 'Commit and push that work, or move those folders away, then try again.',
    });
  }
  if (!force) {
    const uncommitted = standing.present ? await uncommittedWork(task.directory) : [];
    const unmerged = await unmergedWork(task, standing, landed);
    const details = [
      ...uncommitted.map((line) => `uncommitted: ${line}`),
      ...unmerged.map((line) => `unmerged: ${line}`),
    ];
    if (details.length > 0) {
      throw new Failure(`Removing ${task.name} would lose work:`, {
        details,
        hint: `Land it with "ad merge ${task.name}", or save it for "ad undo" and go ahead with: ad rm --force ${task.name}`,
      });
    }
  }
  return { ...standing, nested: nested.length > 0 };
}

async function dismantle(task: Task, options: RemoveOptions): Promise<void> {
  const { repository, directory, branch } = task;
  const { note } = options;
  // The agent could write until it was stopped.
  const standing = await requireSafe(task, options);
  const ignored = standing.present
    ? await ignoredFilesIn(repository, directory)
    : { included: [], others: [] };
  await saveKeepsake(task, standing, ignored.included);
  if (ignored.others.length > 0)
    note(`These ignored files are not kept: ${abridge(ignored.others, 10).join(', ')}`);
  if (!standing.registered && existsSync(directory))
    note(`${directory} is no longer a worktree, and was left as it is.`);

  if (isWithin(process.cwd(), directory)) process.chdir(repository.root);
  await withWorktreesLock(repository, async () => {
    if (standing.registered)
      await removeWorktree(repository, directory, { force: options.force || standing.nested });
    tidyAbove(directory);
    if (!standing.tip) return;
    const inUse = (await listWorktrees(repository)).some((worktree) => worktree.branch === branch);
    if (task.owns_branch && !inUse) await deleteBranch(repository.commonDir, branch, standing.tip);
    else note(`The branch ${branch} is kept.`);
  });
}
