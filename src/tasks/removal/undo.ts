import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../config/load.ts';
import { Failure } from '../../errors.ts';
import { headsRef, resolveCommit } from '../../git/branches.ts';
import { git, tryGit } from '../../git/run.ts';
import { addWorktree } from '../../git/worktrees.ts';
import { ifPresent, namesIn } from '../../host/files.ts';
import { withLock } from '../../store/lock.ts';
import { prepareWorktree } from '../creation/create.ts';
import { freePort, requireFreeName } from '../creation/plan.ts';
import { copyFiles } from '../included.ts';
import { begin, end } from '../journal.ts';
import { logEvent } from '../log.ts';
import { withWorktreesLock } from '../places.ts';
import type { Progress } from '../progress.ts';
import { loadTasks, type Task } from '../record.ts';
import { rollBack } from '../rollback.ts';
import { saveTask } from '../update.ts';
import { discardRemovedTask, keptFolder, type RemovedTask } from './removed.ts';

/** Brings a removed task back as it was, without a window. What was kept is discarded only once all of it is back. */
export async function restoreTask(project: Project, removed: RemovedTask, progress: Progress): Promise<Task> {
  const made_at = await branchToMake(removed);
  const task = await withLock('tasks', async () => {
    const tasks = loadTasks(progress.warn);
    requireFreeName(removed.task, tasks);
    const portTaken = tasks.some(({ port }) => port === removed.task.port);
    const restored = {
      ...removed.task,
      port: portTaken ? freePort(tasks) : removed.task.port,
      tmux_socket: null,
    };
    begin({ operation: 'undo', task: restored, made_at, whole: false });
    saveTask(restored);
    logEvent(restored, { type: 'restored' });
    return restored;
  });
  try {
    await withWorktreesLock(task.repository, () => restoreWorktree(removed, made_at));
  } catch (error) {
    await rollBack(task, made_at);
    end('undo', task);
    throw error;
  }
  begin({ operation: 'undo', task, made_at, whole: true });
  await prepareWorktree(project, task, progress);
  await discardRemovedTask(task);
  end('undo', task);
  return task;
}

/** Where the task's branch must be made again, if it must. */
async function branchToMake({
  task: { repository, branch, owns_branch },
  tip,
}: RemovedTask): Promise<string | null> {
  const now = await resolveCommit(repository.commonDir, headsRef(branch));
  if (!now) return tip;
  if (now === tip || !owns_branch) return null;
  throw new Failure(`The branch ${branch} is in use for other work now.`, {
    hint: `Rename it, then try again: git branch -m ${branch} <new name>`,
  });
}

async function restoreWorktree(
  { task, head, checked_out, files, deleted }: RemovedTask,
  madeAt: string | null,
): Promise<void> {
  const { repository, directory, branch } = task;
  const cwd = repository.commonDir;
  if (madeAt) await git(cwd, ['branch', '--no-track', branch, madeAt]);
  // A branch that was kept may have moved on, and the saved changes belong where it was.
  const canReturn = checked_out && (await resolveCommit(cwd, headsRef(checked_out))) === head;
  await addWorktree(repository, directory, ...(canReturn ? [checked_out] : ['--detach', head]));

  const gitDir = await git(directory, ['rev-parse', '--absolute-git-dir']);
  const own = namesIn(keptFolder(task, 'git')).filter((name) => name !== 'HEAD');
  const erase = (path: string) =>
    ifPresent(() => rmSync(path.replace(/\/$/, ''), { recursive: true, force: true }));
  for (const path of [...deleted, ...files]) erase(join(directory, path));
  for (const name of own) erase(join(gitDir, name));
  copyFiles(files, keptFolder(task, 'files'), directory);
  copyFiles(own, keptFolder(task, 'git'), gitDir);
  await tryGit(directory, ['update-index', '-q', '--refresh']);
}
