import { existsSync, lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { gitFoldersOf, unregisterWorktree } from '../../checkouts/erase.ts';
import { ignoredPaths } from '../../checkouts/included.ts';
import { innerWorktrees } from '../../checkouts/nested.ts';
import { tidyAbove, withWorktreesLock } from '../../checkouts/places.ts';
import { isRebuildable } from '../../checkouts/rebuildable.ts';
import { runCommand, timeoutOf } from '../../checks/command.ts';
import { isolatedIn } from '../../checks/environment.ts';
import { teardownCommands } from '../../config/commands.ts';
import { loadProject } from '../../config/load.ts';
import { Failure, messageOf } from '../../errors.ts';
import { deleteBranch, headsRef, resolveCommit, treeOf } from '../../git/branches.ts';
import { git } from '../../git/run.ts';
import { scratchCommit } from '../../git/snapshot.ts';
import { commitsInPlay, treeOfIndex } from '../../git/unsaved-work.ts';
import { gitFolderOf, listWorktrees, operationOn } from '../../git/worktrees.ts';
import { stopIfCancelled, uninterrupted } from '../../host/caller.ts';
import { eraseAll, ifPresent, readText, walk } from '../../host/files.ts';
import { tellWatcher } from '../../sessions/inbox/wake.ts';
import type { Session } from '../../sessions/record.ts';
import { withLock } from '../../store/lock.ts';
import type { Warn } from '../../store/read.ts';
import { failureExcerpt } from '../../text/excerpt.ts';
import { abridge } from '../../text/plain.ts';
import { checkpointPath, dropNote } from '../checkpoints/places.ts';
import { ifTrusted } from '../creation/setup.ts';
import { forgetEnvironments } from '../environment.ts';
import { begin, end } from '../journal.ts';
import { landedOn, releaseChildren } from '../landing/children.ts';
import { logEvent } from '../log.ts';
import { forgetQueued } from '../queue/record.ts';
import { forgetTask, isRemote, loadTasks, reloadTask, type Task, taskVariables } from '../record.ts';
import { closeWindow } from '../window.ts';
import type { WorktreeState } from '../worktree-state.ts';
import { hasLandedWork, worktreeStateOf } from '../worktree-state.ts';
import { setBelongingsAside, setSubmodulesAside } from './belongings.ts';
import { mendSharedHooks, noteProcesses } from './leftovers.ts';
import { removeFromHost } from './on-host.ts';
import {
  discardOldRemovedTasks,
  discardRemovedTask,
  keptGitFolder,
  keptRef,
  keptWorktree,
  loadRemovedTask,
  moveWorktreeAside,
  saveRemovedTask,
} from './removed.ts';
import { eraseCommitted, eraseRebuildable } from './thin.ts';
import { type Removable, requireRemovable } from './unsaved-work.ts';

interface RemoveOptions {
  /** Every session there is; those of the task are stopped. */
  sessions: Session[];
  force?: boolean;
  note: Warn;
}

/**
 * The one function that removes a task. It refuses to lose work, and saves what it removes for `ad undo`.
 * The caller holds the task's lock.
 */
export async function removeTask(task: Task, options: RemoveOptions): Promise<void> {
  if (isRemote(task)) await removeFromHost(task, options);
  const removable = existsSync(task.repository.commonDir) && (await requireRemovable(task, options));

  const closeOwnPane = await closeWindow(task, options.sessions, options.note);

  if (removable) {
    if (!task.host) await tearDown(task, options);
    await dismantle(task, options, removable);
  } else {
    options.note(`The repository ${task.repository.root} is gone, so ${task.directory} was left as it is.`);
  }
  await uninterrupted(async () => {
    await forget(task);
    await forgetEnvironments(task);
    await closeOwnPane();
    await discardOldRemovedTasks(options.note);
  });
}

/** Keeps `git worktree prune` from the git folder, for the moment in which that has no worktree. */
const LOCK_REASON = 'being removed by ad\n';

async function dismantle(task: Task, options: RemoveOptions, earlier: Removable): Promise<void> {
  const { directory } = task;
  const { note } = options;
  // The agent could write until it was stopped.
  const { worktreeState, isSafe } = await requireRemovable(task, options, earlier);
  const gitDir = (worktreeState.present && gitFolderOf(directory)) || null;
  if (!gitDir && existsSync(directory))
    note(`${basename(directory)} is no longer a worktree, and was left as it is.`);

  const intent = { git_dir: gitDir, tip: worktreeState.tip ?? null };
  // With no folder to move, the journal's entry is itself the point of no return, so it comes after the saving.
  if (gitDir) begin({ operation: 'rm', task, ...intent });
  try {
    await save(task, worktreeState, gitDir, isSafe, note);
    stopIfCancelled();
    if (gitDir) {
      writeFileSync(join(gitDir, 'locked'), LOCK_REASON);
      moveWorktreeAside(task);
    } else begin({ operation: 'rm', task, ...intent });
  } catch (error) {
    await uninterrupted(() => abandonRemoval(task, intent));
    end('rm', task);
    throw error;
  }
  await uninterrupted(() => finishRemoval(task, intent, note));
  end('rm', task);
}

/** Files are never listed or copied: all of them move. Only commits need saving, from `git gc`. */
async function save(
  task: Task,
  { head, tip, checkedOut }: WorktreeState,
  gitDir: string | null,
  isSafe: boolean,
  note: Warn,
): Promise<void> {
  const { directory, repository, name, branch } = task;
  const cwd = repository.commonDir;
  // On a branch with no commit yet, or with its branch deleted, a worktree still has files.
  const at =
    head ??
    tip ??
    (gitDir && (await scratchCommit(cwd, await git(cwd, ['mktree'], { input: '' }), [], 'empty')));
  if (!at) return;
  // A folder that was deleted by hand leaves its index and its reflog behind.
  const left = gitDir ?? gitFoldersOf(repository, directory).find((each) => existsSync(join(each, 'index')));
  const [staged, inPlay, ignored, landed] = await Promise.all([
    left ? treeOfIndex(gitDir ? directory : left, left) : treeOf(cwd, at),
    left ? commitsInPlay(gitDir ? directory : left, left) : ([] as string[]),
    gitDir ? ignoredPaths(directory) : [],
    isSafe && (task.landed !== undefined || hasLandedWork(task)),
  ]);
  for (const inner of gitDir ? innerWorktrees(repository, directory) : []) {
    if (!existsSync(join(inner.directory, '.git'))) continue;
    const shown = [(await resolveCommit(inner.directory, 'HEAD')) ?? at];
    const index = await treeOfIndex(inner.directory, inner.gitDir);
    inPlay.push(
      await scratchCommit(cwd, index, shown, 'staged'),
      ...(await commitsInPlay(inner.directory, inner.gitDir)),
    );
  }
  const parents = [...new Set([at, tip ?? at, ...inPlay])];
  await git(cwd, [
    'update-ref',
    keptRef(task),
    await scratchCommit(cwd, staged, parents, `removed: ${name}`),
  ]);
  saveRemovedTask({
    schema_version: 2,
    ...{ task, removed_at: new Date().toISOString(), head: at, tip: tip ?? null },
    ...{ checked_out: gitDir || head ? (checkedOut ?? null) : branch, git_dir: gitDir, ignored, landed },
  });
  const carried = isSafe ? [] : landedOn(task).map(({ child }) => child.name);
  if (carried.length > 0) note(`With ${name} goes the work that had landed on it, of: ${carried.join(', ')}`);
  const own = ignored.filter(
    (path) => !isRebuildable(directory, path) && !isCopyOf(repository.root, directory, path),
  );
  if (own.length > 0)
    note(`These ignored files are in no commit, and are kept for 30 days: ${abridge(own, 10).join(', ')}`);
}

function isCopyOf(original: string, worktree: string, path: string): boolean {
  let isSame = true;
  walk(worktree, path, (file, stats) => {
    const other = ifPresent(() => lstatSync(join(original, file)));
    // Copies keep their times, to the millisecond.
    isSame &&=
      other !== undefined &&
      (!stats.isFile() || (stats.size === other.size && Math.abs(stats.mtimeMs - other.mtimeMs) < 2));
    return isSame;
  });
  return isSame;
}

/** For a removal that stopped before its worktree was moved. */
export async function abandonRemoval(task: Task, { git_dir }: { git_dir: string | null }): Promise<void> {
  if (git_dir && [LOCK_REASON, ''].includes(readText(join(git_dir, 'locked')) ?? 'none'))
    rmSync(join(git_dir, 'locked'));
  await discardRemovedTask(task);
}

/** What is left to do once a task is saved and its folder is out of the way. Safe to repeat. */
export async function finishRemoval(task: Task, { tip }: { tip: string | null }, note: Warn): Promise<void> {
  const { repository, directory } = task;
  const worktree = keptWorktree(task);
  const removed = loadRemovedTask(task);
  await releaseChildren(task, note);
  await withWorktreesLock(repository, async () => {
    const gitDir = worktree && gitFolderOf(worktree, directory);
    if (gitDir && existsSync(gitDir) && !existsSync(keptGitFolder(task))) {
      mkdirSync(dirname(keptGitFolder(task)), { recursive: true });
      renameSync(gitDir, keptGitFolder(task));
    } else if (!existsSync(join(directory, '.git'))) {
      if (removed) setSubmodulesAside(task);
      unregisterWorktree(repository, directory);
    }
    if (removed?.schema_version === 2) await setBelongingsAside(task);
    await removeBranch(task, tip, note);
    // Where release 0.2.0 put the folder that it had copied from.
    eraseAll(join(dirname(directory), `_removing-${task.id}`));
    tidyAbove(directory);
  });
  await forget(task);
  if (!worktree || removed?.schema_version !== 2) return;
  try {
    mendSharedHooks(task, note);
    const isInUse = await noteProcesses(task, worktree, note);
    eraseRebuildable(worktree, removed.ignored);
    if (!isInUse) await eraseCommitted(task, worktree);
  } catch (error) {
    note(`${task.name} is removed, but takes more room than it need: ${messageOf(error)}`);
  }
}

async function removeBranch(task: Task, tip: string | null, note: Warn): Promise<void> {
  const { repository, branch } = task;
  const [now, worktrees] = await Promise.all([
    resolveCommit(repository.commonDir, headsRef(branch)),
    listWorktrees(repository),
  ]);
  if (!now) return;
  const children = loadTasks(() => {}).filter(
    (other) =>
      [other.base, other.restack_onto].includes(branch) &&
      other.repository.commonDir === repository.commonDir,
  );
  const inUse =
    worktrees.some((worktree) => worktree.branch === branch) || (await operationOn(branch, worktrees));
  if (children.length > 0)
    note(`The branch ${branch} is kept, as the base of ${children.map(({ name }) => name).join(', ')}.`);
  else if (now === tip && task.owns_branch && !inUse) await deleteBranch(repository.commonDir, branch, now);
  else note(`The branch ${branch} is kept.`);
}

async function forget(task: Task): Promise<void> {
  await withLock('tasks', async () => {
    if (reloadTask(task)) logEvent(task, { type: 'removed' });
    // Its start may have been cut off just before that was noted.
    forgetQueued(task);
    forgetTask(task);
  });
  dropNote(task);
  if (!loadRemovedTask(task)) eraseAll(checkpointPath(task));
  tellWatcher();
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
  const project = await loadProject(task.repository, () => {}, task.base);
  const commands = ifTrusted(project, teardownCommands(project), note) ?? [];
  if (commands.length === 0) return;
  if (task.fork) return note("Skipped the teardown, which could run the fork's code.");
  if (!(await worktreeStateOf(task)).present)
    return note('Skipped the teardown, since the worktree is gone.');
  for (const command of commands) {
    const { fault, output } = await runCommand(command, {
      directory: task.directory,
      timeoutSeconds: timeoutOf(project),
      env: { ...(await isolatedIn(task.repository, task.directory)), ...taskVariables(task) },
    });
    if (!fault) continue;
    throw new Failure(`The teardown of ${task.name} failed: "${command}" ${fault}.`, {
      code: 'teardown_failed',
      fault: 'machine',
      details: failureExcerpt(output),
      hint: `Its worktree and branch are kept. Try again, or go ahead with: ad rm --force ${task.name}`,
    });
  }
}
