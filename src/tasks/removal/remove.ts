import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { teardownCommands } from '../../config/commands.ts';
import { loadProject } from '../../config/load.ts';
import { Failure, messageOf } from '../../errors.ts';
import { runCommand } from '../../gates/tests/command.ts';
import { timeoutOf } from '../../gates/tests/run.ts';
import { deleteBranch, headsRef, resolveCommit } from '../../git/branches.ts';
import { git } from '../../git/run.ts';
import { listWorktrees } from '../../git/worktrees.ts';
import { stopIfCancelled, uninterrupted } from '../../host/caller.ts';
import { announceStop, stopSessions } from '../../sessions/control/stop.ts';
import { post } from '../../sessions/inbox/inbox.ts';
import { wakeWatcher } from '../../sessions/inbox/wake.ts';
import { isBusy, type Session } from '../../sessions/record.ts';
import { withLock } from '../../store/lock.ts';
import type { Warn } from '../../store/read.ts';
import { abridge } from '../../text/plain.ts';
import { isCurrentPane } from '../../tmux/here.ts';
import { closePaneAfterExit } from '../../tmux/windows.ts';
import { ifTrusted } from '../creation/setup.ts';
import { ignoredFilesIn } from '../included.ts';
import { begin, end } from '../journal.ts';
import { logEvent } from '../log.ts';
import { tidyAbove, withWorktreesLock } from '../places.ts';
import { forgetTask, reloadTask, type Task, taskVariables } from '../record.ts';
import { unregisterWorktree } from '../rollback.ts';
import { closeOtherPanes, sparePopup } from '../window.ts';
import { worktreeStateOf } from '../worktree-state.ts';
import { discardOldRemovedTasks, discardRemovedTask, saveRemovedTask } from './removed.ts';
import { requireRemovable } from './unsaved-work.ts';

interface RemoveOptions {
  /** Every session there is; those of the task are stopped. */
  sessions: Session[];
  force?: boolean;
  /** A tip that has just landed, under whatever commit ids. */
  landed?: string;
  note: Warn;
}

/**
 * The one function that removes a task. It refuses to lose work, and saves what it removes for `ad undo`.
 * The caller holds the task's lock.
 */
export async function removeTask(task: Task, options: RemoveOptions): Promise<void> {
  const hasRepository = existsSync(task.repository.commonDir);
  if (hasRepository) await requireRemovable(task, options);

  const sessions = options.sessions.filter((session) => session.task_id === task.id);
  const isCaller = (session: Session) => isCurrentPane(session.tmux_server, session.tmux_pane_id);
  const others = sessions.filter((session) => !isCaller(session));
  stopIfCancelled();
  if (others.some(isBusy)) options.note(`The agent of ${task.name} was at work, and is stopped.`);
  const spared = await sparePopup(task);
  await stopSessions(others, options.note);
  const ownPane = await closeOtherPanes(task, options.sessions, spared);

  if (hasRepository) {
    await tearDown(task, options);
    await dismantle(task, options);
  } else {
    options.note(`The repository ${task.repository.root} is gone, so ${task.directory} was left as it is.`);
  }
  await uninterrupted(async () => {
    await forget(task);
    if (ownPane) {
      announceStop(sessions.filter(isCaller));
      await closePaneAfterExit(ownPane);
    }
    await discardOldRemovedTasks();
  });
}

/** No task's name can start with an underscore. */
function binOf({ directory, id }: Task): string {
  return join(dirname(directory), `_removing-${id}`);
}

async function dismantle(task: Task, options: RemoveOptions): Promise<void> {
  const { repository, directory } = task;
  const { note } = options;
  // The agent could write until it was stopped.
  const { worktreeState, nested } = await requireRemovable(task, options);
  const gitDir = worktreeState.present
    ? await git(directory, ['rev-parse', '--absolute-git-dir'])
    : undefined;
  const ignored = gitDir ? await ignoredFilesIn(repository, directory) : { included: [], others: [] };
  if (ignored.others.length > 0)
    note(`These ignored files are not kept: ${abridge(ignored.others, 10).join(', ')}`);
  if (!gitDir && existsSync(directory))
    note(`${basename(directory)} is no longer a worktree, and was left as it is.`);

  const intent = { git_dir: gitDir ?? null, tip: worktreeState.tip ?? null };
  // With no folder to move, the journal's entry is itself the point of no return, so it comes after the saving.
  if (gitDir) begin({ operation: 'rm', task, ...intent });
  try {
    await saveRemovedTask(
      task,
      worktreeState,
      gitDir ? { gitDir, included: ignored.included, nested } : undefined,
    );
    stopIfCancelled();
    // One step that cannot be half done: before it the task is whole, and after it the task is saved.
    if (gitDir) renameSync(directory, binOf(task));
    else begin({ operation: 'rm', task, ...intent });
  } catch (error) {
    await discardRemovedTask(task);
    end('rm', task);
    throw error;
  }
  await uninterrupted(() => finishRemoval(task, intent, note));
  end('rm', task);
}

/** What is left to do once a task is saved and its folder is out of the way. Safe to repeat. */
export async function finishRemoval(task: Task, { tip }: { tip: string | null }, note: Warn): Promise<void> {
  const { repository, directory, branch } = task;
  await withWorktreesLock(repository, async () => {
    if (!existsSync(join(directory, '.git'))) unregisterWorktree(repository, directory);
    const now = await resolveCommit(repository.commonDir, headsRef(branch));
    const inUse = (await listWorktrees(repository)).some((worktree) => worktree.branch === branch);
    if (now && now === tip && task.owns_branch && branch !== task.base && !inUse)
      await deleteBranch(repository.commonDir, branch, now);
    else if (now) note(`The branch ${branch} is kept.`);
  });
  await forget(task);
  try {
    rmSync(binOf(task), { recursive: true, force: true, maxRetries: 3 });
  } catch {
    note(`Some of its files could not be deleted, and are in ${binOf(task)}`);
  }
  await withWorktreesLock(repository, async () => tidyAbove(directory));
}

async function forget(task: Task): Promise<void> {
  await withLock('tasks', async () => {
    if (reloadTask(task)) logEvent(task, { type: 'removed' });
    forgetTask(task);
  });
  // The status line must drop the task even if no session has anything to report.
  post({ session: task.id, event: { type: 'noted' } });
  wakeWatcher();
}

/** Runs `worktrees.teardown`. A failure keeps the task, which may be the only clue to what is still up. */
async function tearDown(task: Task, { force, note }: { force?: boolean; note: Warn }): Promise<void> {
  try {
    await runTeardown(task, note);
  } catch (error) {
    if (!force || !(error instanceof Failure)) throw error;
    note(messageOf(error));
  }
}

async function runTeardown(task: Task, note: Warn): Promise<void> {
  const project = await loadProject(task.repository, () => {});
  const commands = ifTrusted(project, teardownCommands(project), note) ?? [];
  if (commands.length === 0) return;
  if (task.fork) return note("Skipped the teardown, which could run the fork's code.");
  if (!(await worktreeStateOf(task)).present)
    return note('Skipped the teardown, since the worktree is gone.');
  for (const command of commands) {
    const { fault, tail } = await runCommand(command, {
      directory: task.directory,
      timeoutSeconds: timeoutOf(project),
      env: taskVariables(task),
    });
    if (!fault) continue;
    throw new Failure(`The teardown of ${task.name} failed: "${command}" ${fault}.`, {
      code: 'teardown_failed',
      fault: 'machine',
      details: tail,
      hint: `Its worktree and branch are kept. Try again, or go ahead with: ad rm --force ${task.name}`,
    });
  }
}
