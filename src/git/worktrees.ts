import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../host/files.ts';
import type { Repository } from './repository.ts';
import { git } from './run.ts';

interface Worktree {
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

/** Each operation, with the files that are all in the worktree's git folder while it waits. */
const OPERATIONS = [
  ['rebase', ['rebase-merge']],
  ['rebase', ['rebase-apply']],
  ['merge', ['MERGE_HEAD']],
  // These two markers are refs, which git cannot delete where a sandbox keeps it from locking packed-refs.
  // The message is a plain file: it comes with the marker, and goes when the step is committed or given up.
  ['cherry-pick', ['CHERRY_PICK_HEAD', 'MERGE_MSG']],
  ['revert', ['REVERT_HEAD', 'MERGE_MSG']],
] as const;

/** The git command that has stopped halfway, and waits for `--continue` or `--abort`. */
export async function operationInProgress(directory: string): Promise<string | undefined> {
  const gitDir = await git(directory, ['rev-parse', '--absolute-git-dir']);
  // Between two commits of a series, only its list of steps is there.
  const steps = readText(join(gitDir, 'sequencer', 'todo'));
  if (steps) return steps.startsWith('revert') ? 'revert' : 'cherry-pick';
  return OPERATIONS.find(([, files]) => files.every((file) => existsSync(join(gitDir, file))))?.[0];
}
