import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { copyFiles } from '../../checkouts/included.ts';
import { withWorktreesLock } from '../../checkouts/places.ts';
import { reattachWorktree } from '../../checkouts/reattach.ts';
import type { Project } from '../../config/load.ts';
import { Failure } from '../../errors.ts';
import { currentBranch, headsRef, resolveCommit } from '../../git/branches.ts';
import { askGit, git, tryGit, WITHOUT_HOOKS } from '../../git/run.ts';
import { addWorktree, listWorktrees } from '../../git/worktrees.ts';
import { uninterrupted } from '../../host/caller.ts';
import { eraseAll, namesIn, readText } from '../../host/files.ts';
import { withLock } from '../../store/lock.ts';
import type { Warn } from '../../store/read.ts';
import { prepareWorktree } from '../creation/create.ts';
import { freePort, requireFreeBranch, requireFreeName } from '../creation/plan.ts';
import { begin, end } from '../journal.ts';
import { rejoinStack } from '../landing/children.ts';
import { parentOf } from '../landing/stacks.ts';
import { logEvent } from '../log.ts';
import type { Progress } from '../progress.ts';
import type { Task } from '../record.ts';
import { loadTasks } from '../record.ts';
import { rollBack } from '../rollback.ts';
import { saveTask } from '../update.ts';
import { bringBelongingsBack, restoreBranchSettings } from './belongings.ts';
import type { RemovedTask } from './removed.ts';
import {
  discardRemovedTask,
  keptGitFolder,
  keptPath,
  keptRef,
  keptWorktree,
  loadRemovedTask,
  loadRemovedTasks,
} from './removed.ts';
import { restoreCommitted } from './thin.ts';

/**
 * Brings a removed task back as it was, without a window. What was kept is discarded only once all of it is back.
 * With `mayRename`, it takes another name, folder and branch if its own are in use.
 */
export async function restoreTask(
  project: Project,
  removed: RemovedTask,
  { mayRename }: { mayRename: boolean },
  progress: Progress,
): Promise<Task> {
  const worktree = keptWorktree(removed.task);
  if (worktree) requireItsRepository(removed.task, worktree);
  if (worktree) await restoreCommitted(removed.task, worktree);
  else if (removed.schema_version === 2 && removed.git_dir)
    throw new Failure(`The files of ${removed.task.name} are no longer where they were kept.`, {
      hint: `Its commits are still there: git branch <name> ${removed.tip ?? removed.head}`,
    });
  const base = await baseNow(project, removed.task, progress.note);
  const { task, made_at } = await withLock('tasks', async () => {
    const tasks = loadTasks(progress.warn);
    const found = await freePlace(removed, tasks, mayRename);
    const portTaken = tasks.some(({ port }) => port === removed.task.port);
    const task = {
      ...found.task,
      ...base,
      port: portTaken ? freePort(tasks) : removed.task.port,
      tmux_socket: null,
      // Whoever brings a task back does not want it to land and go again.
      auto: undefined,
      beaten_by: undefined,
      on_host: undefined,
    };
    begin({ operation: 'undo', task, made_at: found.made_at, whole: false });
    saveTask(task);
    logEvent(task, { type: 'restored' });
    return { ...found, task };
  });
  try {
    await withWorktreesLock(task.repository, async () => {
      if (made_at) {
        await git(task.repository.commonDir, ['branch', '--no-track', task.branch, made_at]);
        await restoreBranchSettings(task);
      }
      if (task.host) return;
      if (!worktree) return checkOutAgain(removed, task);
      mkdirSync(dirname(task.directory), { recursive: true });
      // One step that cannot be half done: before it nothing of the task is back, and after it there is no way but on.
      renameSync(worktree, task.directory);
    });
  } catch (error) {
    await uninterrupted(() => rollBack(task, made_at));
    end('undo', task);
    throw error;
  }
  await uninterrupted(async () => {
    if (!worktree) begin({ operation: 'undo', task, made_at, whole: true });
    await finishUndo(project, task, progress);
  });
  end('undo', task);
  return task;
}

function requireItsRepository(task: Task, worktree: string): void {
  const { repository, name } = task;
  if (existsSync(keptGitFolder(task))) return;
  throw new Failure(`${repository.root} is not the repository that ${name} was removed from.`, {
    hint: `If that has moved, run this inside it. The files that no commit had are in ${worktree}`,
  });
}

/** Whether an undo that was cut off had moved the worktree back. */
export function isMovedBack(task: Task): boolean {
  const removed = loadRemovedTask(task);
  return (
    !removed || (removed.schema_version === 2 && removed.git_dir !== null && !keptWorktree(removed.task))
  );
}

/** What is left to do once the worktree is in its place. Safe to repeat. */
export async function finishUndo(project: Project, task: Task, progress: Progress): Promise<void> {
  const removed = loadRemovedTask(task);
  if (removed?.schema_version === 2 && removed.git_dir) {
    const before = { directory: removed.task.directory, gitDir: removed.git_dir };
    await withWorktreesLock(task.repository, async () => {
      const gitDir = await reattachWorktree(task.repository, task.directory, keptGitFolder(task), before);
      await returnToBranch(removed, task, gitDir);
    });
    await refreshIndex(task.directory);
  }
  if (removed?.schema_version === 2)
    await withWorktreesLock(task.repository, () => bringBelongingsBack(task, removed.task, removed.git_dir));
  if (removed?.checked_out && !task.host && !(await currentBranch(task.directory)))
    progress.note(
      `${removed.checked_out} has moved on or is in use, so ${task.name} is back as it was, on no branch.`,
    );
  await prepareWorktree(project, task, progress);
  await rejoinStack(task, progress.note);
  await discardRemovedTask(removed?.task ?? task);
}

/** An index also names objects that are in no tree. If those were pruned meanwhile, `git gc` would fail for the whole repository. */
async function refreshIndex(directory: string): Promise<void> {
  // That is the blob of each file added with `git add -N`.
  await git(directory, ['hash-object', '-w', '--stdin'], { input: '' });
  await tryGit(directory, ['update-index', '-q', '--clear-resolve-undo', '--refresh']);
}

/** The task under its own name, or the first like it that is free. `made_at` is where its branch must be made, if it must. */
async function freePlace(
  { task: old, tip }: RemovedTask,
  tasks: Task[],
  mayRename: boolean,
): Promise<{ task: Task; made_at: string | null }> {
  const { repository } = old;
  for (let number = 1; ; number++) {
    const end = number > 1 ? `-${number}` : '';
    const task = { ...old, name: old.name + end, directory: old.directory + end, branch: old.branch + end };
    try {
      requireFreeName(task, tasks);
      const now = await resolveCommit(repository.commonDir, headsRef(task.branch));
      const isOwn =
        now &&
        number === 1 &&
        (now === tip || !old.owns_branch) &&
        !tasks.some(
          (other) => other.branch === task.branch && other.repository.commonDir === repository.commonDir,
        );
      if (isOwn) return { task, made_at: null };
      await requireFreeBranch(repository, task.branch);
      return { task: { ...task, owns_branch: old.owns_branch || number > 1 }, made_at: tip };
    } catch (error) {
      if (!(error instanceof Failure) || number === MOST_NAMESAKES) throw error;
      const hint = `To bring it back under another name: ad undo ${shortId(old)}`;
      if (!mayRename) throw new Failure(error.message, { ...error, hint });
    }
  }
}

const MOST_NAMESAKES = 100;

export const shortId = ({ id }: Task): string => id.slice(0, 8);

/** The branch that it was to land on may have been renamed, or have gone, with another task. */
async function baseNow(
  { repository, base: usual }: Project,
  task: Task,
  note: Warn,
): Promise<Pick<Task, 'base' | 'restack_onto' | 'former_parents'>> {
  const { name, base, restack_onto, former_parents = [] } = task;
  const ifThere = async (branch: string | undefined) =>
    branch && (await resolveCommit(repository.commonDir, headsRef(branch))) ? branch : undefined;
  const [isThere, onto] = await Promise.all([ifThere(base), ifThere(restack_onto)]);
  if (!usual || isThere) return { base, restack_onto: onto };
  const renamed = loadTasks(() => {}).find(
    (other) => other.repository.commonDir === repository.commonDir && other.former_branches?.includes(base),
  );
  if (renamed) return { base: renamed.branch, restack_onto: onto };
  note(`${base} is gone, so the base of ${name} is now ${onto ?? usual}.`);
  const parent = parentOf(
    task,
    loadRemovedTasks(() => {}).map((each) => each.task),
  );
  return {
    base: onto ?? usual,
    restack_onto: onto,
    former_parents: [...former_parents, ...(parent ? [parent.id] : [])],
  };
}

/** A branch that was kept may have moved on or be in use, and the saved changes belong where it was. */
async function branchToShow(
  { task: old, head, checked_out }: RemovedTask,
  task: Task,
): Promise<string | undefined> {
  const branch = checked_out === old.branch ? task.branch : checked_out;
  if (!branch) return undefined;
  const others = (await listWorktrees(task.repository)).filter(
    ({ directory }) => directory !== task.directory,
  );
  const now = await resolveCommit(task.repository.commonDir, headsRef(branch));
  const isUnborn = !now && (await askGit(task.repository.commonDir, ['ls-tree', head])) === '';
  return (now === head || isUnborn) && !others.some((other) => other.branch === branch) ? branch : undefined;
}

async function returnToBranch(removed: RemovedTask, task: Task, gitDir: string): Promise<void> {
  const branch = await branchToShow(removed, task);
  const move = branch
    ? ['symbolic-ref', 'HEAD', headsRef(branch)]
    : ['update-ref', '--no-deref', 'HEAD', removed.head];
  if (branch !== (await currentBranch(task.directory)))
    await git(task.directory, [...WITHOUT_HOOKS, ...move]);
  // A stopped rebase ends by writing the branch that it began on.
  for (const file of ['rebase-merge', 'rebase-apply'].map((folder) => join(gitDir, folder, 'head-name'))) {
    if (readText(file)?.trim() === headsRef(removed.task.branch))
      writeFileSync(file, `${headsRef(task.branch)}\n`);
  }
}

/** For a task whose worktree had gone already, and for the copies that release 0.2.0 kept. */
async function checkOutAgain(removed: RemovedTask, task: Task): Promise<void> {
  const { repository, directory } = task;
  const branch = await branchToShow(removed, task);
  await addWorktree(repository, directory, branch ? [branch] : ['--detach', removed.head]);
  if (removed.schema_version === 2) {
    await git(directory, ['read-tree', '--reset', '-u', '--no-recurse-submodules', keptRef(task)]);
    return;
  }
  const { files, deleted } = removed;
  const gitDir = await git(directory, ['rev-parse', '--absolute-git-dir']);
  const own = namesIn(keptPath(task, 'git')).filter((name) => name !== 'HEAD');
  for (const path of [...deleted, ...files]) eraseAll(join(directory, path.replace(/\/$/, '')));
  for (const name of own) eraseAll(join(gitDir, name));
  copyFiles(files, keptPath(task, 'files'), directory);
  copyFiles(own, keptPath(task, 'git'), gitDir);
  await returnToBranch(removed, task, gitDir);
  await tryGit(directory, ['update-index', '-q', '--refresh']);
}
