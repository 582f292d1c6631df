import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Repository } from '../git/repository.ts';
import { gitFolderOf } from '../git/worktrees.ts';
import { eraseAll, ifPresent, isWithin, namesIn, readText, realPath } from '../host/files.ts';

/** Erases a worktree of our own that holds nobody's work. git cannot: a half-made one may break all its worktree commands. */
export function eraseWorktree(repository: Repository, directory: string): void {
  eraseAll(directory);
  unregisterWorktree(repository, directory);
}

/** As `git worktree prune` would, but for this one only: another may be on a disk that is just not mounted. */
export function unregisterWorktree(repository: Repository, directory: string): void {
  for (const gitDir of gitFoldersOf(repository, directory)) rmSync(gitDir, { recursive: true, force: true });
}

/** The git folder of each linked worktree, with the `.git` file that it names. One that is half made names none. */
export function registeredWorktrees({ commonDir }: Repository): { gitDir: string; gitFile?: string }[] {
  return namesIn(join(commonDir, 'worktrees')).map((name) => {
    const gitDir = join(commonDir, 'worktrees', name);
    const pointer = readText(join(gitDir, 'gitdir'))?.trim();
    return { gitDir, gitFile: pointer ? resolve(gitDir, pointer) : undefined };
  });
}

/** The git folders that say they belong to a worktree at this path. */
export function gitFoldersOf(repository: Repository, directory: string): string[] {
  return registeredWorktrees(repository)
    .filter(({ gitDir, gitFile }) =>
      gitFile ? gitFile === join(directory, '.git') : basename(gitDir) === basename(directory),
    )
    .map(({ gitDir }) => gitDir);
}

/** Whether a folder is a worktree of another repository, as two of one name can bring about. */
export function isAnothers({ commonDir }: Repository, directory: string): boolean {
  if (ifPresent(() => statSync(join(directory, '.git')))?.isDirectory()) return true;
  const path = gitFolderOf(directory);
  return Boolean(path && existsSync(path) && !isWithin(realPath(path), commonDir));
}
