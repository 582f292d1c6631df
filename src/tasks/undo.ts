import type { Project } from '../config/load.ts';
import { Failure } from '../errors.ts';
import { headsRef, resolveCommit } from '../git/branches.ts';
import { git, tryGit } from '../git/run.ts';
import { addWorktree } from '../git/worktrees.ts';
import { withLock } from '../store/lock.ts';
import { prepareWorktree } from './create.ts';
import { copyFiles } from './included.ts';
import { discardKeepsake, type Keepsake, keptFilesFolder } from './keepsakes.ts';
import { withWorktreesLock } from './places.ts';
import { freePort, requireFreeName } from './plan.ts';
import type { Progress } from './progress.ts';
import { loadTasks, type Task } from './record.ts';
import { saveTask } from './window.ts';

/** Brings a removed task back as it was, without a window. */
export async function restoreTask(project: Project, keepsake: Keepsake, progress: Progress): Promise<Task> {
  const task = await withLock('tasks', async () => {
    const tasks = loadTasks(progress.warn);
    requireFreeName(keepsake.task, tasks);
    await withWorktreesLock(project.repository, () => restoreWorktree(keepsake));
    const portTaken = tasks.some(({ port }) => port === keepsake.task.port);
    const restored = {
      ...keepsake.task,
      port: portTaken ? freePort(tasks) : keepsake.task.port,
      tmux_socket: null,
    };
    saveTask(restored);
    return restored;
  });
  copyFiles(keepsake.files, keptFilesFolder(task), task.directory);
  await prepareWorktree(project, task, progress);
  await discardKeepsake(task);
  return task;
}

async function restoreWorktree({
  task,
  head,
  tip,
  checked_out,
  staged_tree,
  working_tree,
}: Keepsake): Promise<void> {
  const { repository, directory, branch } = task;
  const cwd = repository.commonDir;
  const now = await resolveCommit(cwd, headsRef(branch));
  if (now && now !== tip) {
    throw new Failure(`The branch ${branch} is in use for other work now.`, {
      hint: `Rename it, then try again: git branch -m ${branch} <new name>`,
    });
  }
  if (tip && !now) await git(cwd, ['branch', '--no-track', branch, tip]);
  const canReturn = checked_out && (await resolveCommit(cwd, headsRef(checked_out))) === head;
  await addWorktree(repository, directory, ...(canReturn ? [checked_out] : ['--detach', head]));
  await git(directory, ['read-tree', '--reset', '-u', working_tree]);
  await git(directory, ['read-tree', staged_tree]);
  await tryGit(directory, ['update-index', '-q', '--refresh']);
}
