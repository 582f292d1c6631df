import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { loadProject } from '../config/load.ts';
import { moveTrust } from '../config/trust.ts';
import { gitFolderOfTask } from '../gates/scope.ts';
import type { Repository } from '../git/repository.ts';
import { findCheckout } from '../git/repository.ts';
import { git, tryGit } from '../git/run.ts';
import { gitFolderOf } from '../git/worktrees.ts';
import { currentDirectory } from '../host/caller.ts';
import { isWithin, readText } from '../host/files.ts';
import type { Warn } from '../store/read.ts';
import { restoreHooks } from './hooks.ts';
import type { Task } from './record.ts';
import { hasLostRepository, loadTasks } from './record.ts';
import {
  keptGitFolder,
  keptRef,
  keptWorktree,
  loadRemovedTasks,
  type RemovedTask,
  saveRemovedTask,
} from './removal/removed.ts';
import { updateTask } from './update.ts';

/**
 * Points tasks at their repository after its folder was renamed or moved. It is found from a worktree that git has
 * repaired, or from the caller's directory, and known by what it holds of those tasks. True if any record changed.
 */
export async function followMovedRepositories(note: Warn): Promise<boolean> {
  const removed = loadRemovedTasks(() => {});
  const live = loadTasks(() => {});
  const lost = [
    ...live.filter(hasLostRepository),
    ...removed.filter(isRemovedFromElsewhere).map(({ task }) => task),
  ];
  let hasFollowed = false;
  for (const old of new Map(lost.map(({ repository }) => [repository.commonDir, repository])).values()) {
    const isOwn = (task: Task) => task.repository.commonDir === old.commonDir && lost.includes(task);
    const repository = await findAgain(old, lost.filter(isOwn));
    if (!repository) continue;
    moveTrust(old, repository);
    for (const task of live.filter(isOwn)) {
      const directory = placeNow(task, repository);
      await tryGit(repository.commonDir, ['worktree', 'repair', directory]);
      await updateTask(task, () => ({ repository, directory }));
    }
    for (const each of removed.filter(({ task }) => isOwn(task))) saveRemovedTask(followed(each, repository));
    note(`${old.root} has moved to ${repository.root}, and its tasks have followed.`);
    await restoreHooks(await loadProject(repository, () => {}), () => {});
    hasFollowed = true;
  }
  return hasFollowed;
}

function isRemovedFromElsewhere(removed: RemovedTask): boolean {
  const { task } = removed;
  const hadGitFolder = removed.schema_version === 2 && removed.git_dir !== null;
  return !existsSync(hadGitFolder ? keptGitFolder(task) : task.repository.commonDir);
}

/** Its place follows too, if the folder that held both it and the repository is what has moved. */
function followed(removed: RemovedTask, repository: Repository): RemovedTask {
  const { directory, repository: old } = removed.task;
  const task = { ...removed.task, repository };
  const alongside = { ...task, directory: resolve(repository.root, relative(old.root, directory)) };
  const parent = dirname(old.root);
  const wentAlong =
    (keptWorktree(alongside) && !keptWorktree(task)) || (isWithin(directory, parent) && !existsSync(parent));
  if (!wentAlong) return { ...removed, task };
  if (removed.schema_version === 1 || !removed.git_dir) return { ...removed, task: alongside };
  const git_dir = resolve(repository.commonDir, relative(old.commonDir, removed.git_dir));
  return { ...removed, task: alongside, git_dir };
}

async function findAgain(old: Repository, tasks: Task[]): Promise<Repository | undefined> {
  for (const place of [currentDirectory(), ...tasks.map(({ directory }) => directory)]) {
    const repository = (await findCheckout(place).catch(() => undefined))?.repository;
    if (!repository || repository.commonDir === old.commonDir) continue;
    const keptRefs = await git(repository.commonDir, ['for-each-ref', ...tasks.map(keptRef)]);
    if (keptRefs || tasks.some(({ id }) => gitFolderOfTask(repository, id))) return repository;
  }
  return undefined;
}

/** The worktree may have stayed, or have moved along with the repository. */
function placeNow({ id, directory, repository: old }: Task, repository: Repository): string {
  const gitDir = gitFolderOfTask(repository, id);
  const recorded = gitDir && dirname(resolve(gitDir, readText(join(gitDir, 'gitdir'))?.trim() ?? ''));
  const alongside = resolve(repository.root, relative(old.root, directory));
  return [directory, recorded, alongside].find((place) => place && gitFolderOf(place)) ?? directory;
}
