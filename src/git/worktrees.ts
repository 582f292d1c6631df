import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from './repository.ts';
import { git } from './run.ts';

export interface Worktree {
  directory: string;
  head: string | undefined;
  branch: string | undefined;
  bare: boolean;
  locked: boolean;
}

export async function listWorktrees(repository: Repository): Promise<Worktree[]> {
  const listing = await git(repository.commonDir, ['worktree', 'list', '--porcelain', '-z']);
  return listing
    .split('\0\0')
    .filter(Boolean)
    .map((block, index) => {
      const lines = block.split('\0');
      const field = (name: string) =>
        lines.find((line) => line === name || line.startsWith(`${name} `))?.slice(name.length + 1);
      return {
        // For a submodule git names its git folder in place of the primary checkout.
        directory: index === 0 ? repository.root : (field('worktree') ?? ''),
        head: field('HEAD'),
        branch: field('branch')?.replace('refs/heads/', ''),
        bare: field('bare') !== undefined,
        locked: field('locked') !== undefined,
      };
    });
}

export async function addWorktree(
  repository: Repository,
  directory: string,
  ...what: string[]
): Promise<void> {
  await git(repository.commonDir, ['worktree', 'add', '--quiet', directory, ...what]);
}

const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

export async function operationInProgress(directory: string): Promise<string | undefined> {
  const gitDir = await git(directory, ['rev-parse', '--absolute-git-dir']);
  return Object.entries(OPERATIONS).find(([marker]) => existsSync(join(gitDir, marker)))?.[1];
}
