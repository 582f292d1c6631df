import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Checkout, type Repository, repositoryPath } from '../git/repository.ts';
import { gitFolderOf } from '../git/worktrees.ts';
import { caller } from '../host/caller.ts';
import { namesIn, readText } from '../host/files.ts';

const TASK_MARKER = 'ad-task';

export const everyoneMarker = (repository: Repository): string => repositoryPath(repository, 'everyone');

/** Gates act in task worktrees and for agents that `ad` started; after `ad init`, for everyone. */
export function gatesApply({ repository, gitDir }: Checkout): boolean {
  return Boolean(caller().env.AD_LAUNCH) || isTaskWorktree(gitDir) || existsSync(everyoneMarker(repository));
}

export function isTaskWorktree(gitDir: string): boolean {
  return existsSync(join(gitDir, TASK_MARKER));
}

export function taskIdIn(worktree: string): string | undefined {
  const gitDir = gitFolderOf(worktree);
  return gitDir && /^[\w-]+/.exec(readText(join(gitDir, TASK_MARKER)) ?? '')?.[0];
}

export function gitFolderOfTask({ commonDir }: Repository, taskId: string): string | undefined {
  return namesIn(join(commonDir, 'worktrees'))
    .map((name) => join(commonDir, 'worktrees', name))
    .find((gitDir) => readText(join(gitDir, TASK_MARKER))?.trim() === taskId);
}

/** The marker lives in the worktree's git folder, and so goes when the worktree does. */
export function markTaskWorktree(gitDir: string, taskId: string): void {
  writeFileSync(join(gitDir, TASK_MARKER), `${taskId}\n`);
}

export function gateEveryone(repository: Repository): void {
  mkdirSync(repositoryPath(repository), { recursive: true });
  writeFileSync(everyoneMarker(repository), '');
}
