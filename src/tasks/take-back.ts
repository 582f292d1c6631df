import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { deleteBranch, headsRef, resolveCommit } from '../git/branches.ts';
import type { Repository } from '../git/repository.ts';
import { namesIn, readText } from '../host/files.ts';
import { tidyAbove, withWorktreesLock } from './places.ts';
import { forgetTask, type Task } from './record.ts';

/** Erases a worktree of our own that holds nobody's work. git cannot: a half-made one may break all its worktree commands. */
export function eraseWorktree(repository: Repository, directory: string): void {
  rmSync(directory, { recursive: true, force: true, maxRetries: 10 });
  unregisterWorktree(repository, directory);
}

/** As `git worktree prune` would, but for this one only: another may be on a disk that is just not mounted. */
export function unregisterWorktree({ commonDir }: Repository, directory: string): void {
  for (const name of namesIn(join(commonDir, 'worktrees'))) {
    const gitDir = join(commonDir, 'worktrees', name);
    const pointer = readText(join(gitDir, 'gitdir'))?.trim();
    const isOurs = pointer
      ? join(pointer.startsWith('/') ? '' : gitDir, pointer) === join(directory, '.git')
      : name === basename(directory);
    if (isOurs) rmSync(gitDir, { recursive: true, force: true });
  }
}

/** Takes back a task that was never whole. A branch goes only if it was made for it and has not moved since. */
export function takeBack(task: Task, madeAt: string | null): Promise<void> {
  const { repository, directory, branch } = task;
  return withWorktreesLock(repository, async () => {
    eraseWorktree(repository, directory);
    tidyAbove(directory);
    if (madeAt && (await resolveCommit(repository.commonDir, headsRef(branch))) === madeAt) {
      await deleteBranch(repository.commonDir, branch, madeAt);
    }
    forgetTask(task);
  });
}
