import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { deleteBranch, headsRef, resolveCommit } from '../git/branches.ts';
import type { Repository } from '../git/repository.ts';
import { isWithin, namesIn, readText, realPath } from '../host/files.ts';
import { logEvent } from './log.ts';
import { tidyAbove, withWorktreesLock } from './places.ts';
import { forgetTask, reloadTask, type Task } from './record.ts';

/** Erases a worktree of our own that holds nobody's work. git cannot: a half-made one may break all its worktree commands. */
export function eraseWorktree(repository: Repository, directory: string): void {
  rmSync(directory, { recursive: true, force: true, maxRetries: 10 });
  unregisterWorktree(repository, directory);
}

/** As `git worktree prune` would, but for this one only: another may be on a disk that is just not mounted. */
export function unregisterWorktree(repository: Repository, directory: string): void {
  for (const gitDir of gitFoldersOf(repository, directory)) rmSync(gitDir, { recursive: true, force: true });
}

function gitFoldersOf({ commonDir }: Repository, directory: string): string[] {
  const all = namesIn(join(commonDir, 'worktrees')).map((name) => join(commonDir, 'worktrees', name));
  return all.filter((gitDir) => {
    const pointer = readText(join(gitDir, 'gitdir'))?.trim();
    return pointer
      ? resolve(gitDir, pointer) === join(directory, '.git')
      : basename(gitDir) === basename(directory);
  });
}

/** Whether a folder is a worktree of another repository, as two of one name can bring about. */
export function isAnothers({ commonDir }: Repository, directory: string): boolean {
  const marker = join(directory, '.git');
  if (statSync(marker, { throwIfNoEntry: false })?.isDirectory()) return true;
  const gitDir = /^gitdir: (.+)/.exec(readText(marker) ?? '')?.[1];
  const path = gitDir && resolve(directory, gitDir);
  return Boolean(path && existsSync(path) && !isWithin(realPath(path), commonDir));
}

/** Takes back a task that was never whole. A branch goes only if it was made for it and has not moved since. */
export function rollBack(task: Task, madeAt: string | null): Promise<void> {
  const { repository, directory, branch } = task;
  return withWorktreesLock(repository, async () => {
    // What git never began to make there is someone else's.
    if (gitFoldersOf(repository, directory).length > 0 && !isAnothers(repository, directory))
      eraseWorktree(repository, directory);
    tidyAbove(directory);
    if (madeAt && (await resolveCommit(repository.commonDir, headsRef(branch))) === madeAt) {
      await deleteBranch(repository.commonDir, branch, madeAt);
    }
    if (reloadTask(task)) logEvent(task, { type: 'removed' });
    forgetTask(task);
  });
}
