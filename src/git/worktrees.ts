import { existsSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ifPresent, isFolder, readText } from '../host/files.ts';
import { headsRef, resolveCommit } from './branches.ts';
import type { Repository } from './repository.ts';
import { git, tryGit, WITHOUT_HOOKS } from './run.ts';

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

/** The git folder that a linked worktree's `.git` file names. The path may be relative to where that once was. */
export function gitFolderOf(directory: string, movedFrom = directory): string | undefined {
  const marker = join(directory, '.git');
  const pointer =
    ifPresent(() => statSync(marker))?.isFile() && /^gitdir: (.+)/.exec(readText(marker) ?? '')?.[1];
  return pointer ? resolve(movedFrom, pointer) : undefined;
}

/** Without these, an old or odd setting would leave files out of a checkout, or leave changed ones as they are. */
export const WHOLE = ['core.sparseCheckout=false', 'core.ignoreStat=false', 'core.fsmonitor=false'].flatMap(
  (setting) => ['-c', setting],
);

/**
 * `git worktree add`, with the checkout as a step of its own: git-crypt looks for its keys in the new git folder.
 * It runs no post-checkout hook. `settings` come before git's verb.
 */
export async function addWorktree(
  repository: Repository,
  directory: string,
  what: string[],
  settings: string[] = [],
): Promise<void> {
  const { commonDir } = repository;
  const flags = ['--quiet', '--no-checkout', '--lock', '--reason=initializing'];
  await git(commonDir, [...settings, 'worktree', 'add', ...flags, directory, ...what]);
  const gitDir = gitFolderOf(directory) ?? directory;
  if (existsSync(join(commonDir, 'git-crypt'))) symlinkSync('../../git-crypt', join(gitDir, 'git-crypt'));
  await git(directory, [
    ...settings,
    ...WITHOUT_HOOKS,
    'reset',
    '--quiet',
    '--hard',
    '--no-recurse-submodules',
  ]);
  rmSync(join(gitDir, 'locked'));
}

/** As git runs it for a new worktree. Returns what the hook said, if it failed. */
export async function runPostCheckout(directory: string, head: string): Promise<string[] | undefined> {
  const args = ['hook', 'run', '--ignore-missing', 'post-checkout', '--', '0'.repeat(head.length), head, '1'];
  const { code, stderr } = await tryGit(directory, args);
  return code === 0 ? undefined : stderr.trim().split('\n');
}

/** Each operation, with the file that is in the worktree's git folder while it waits. */
const OPERATIONS = [
  ['rebase', 'rebase-merge'],
  ['rebase', 'rebase-apply'],
  ['merge', 'MERGE_HEAD'],
] as const;

/** The git command that has stopped halfway, and waits for `--continue` or `--abort`. */
export async function operationInProgress(directory: string): Promise<string | undefined> {
  const gitDir = isFolder(join(directory, '.git'))
    ? join(directory, '.git')
    : (gitFolderOf(directory) ?? (await git(directory, ['rev-parse', '--absolute-git-dir'])));
  // Between two commits of a series, only its list of steps is there.
  const steps = readText(join(gitDir, 'sequencer', 'todo'));
  if (steps) return steps.startsWith('revert') ? 'revert' : 'cherry-pick';
  const found = OPERATIONS.find(([, file]) => existsSync(join(gitDir, file)))?.[0];
  // The other markers are refs, which git cannot delete where a sandbox keeps it from locking packed-refs.
  // The message is a plain file: it comes with the marker, and goes when the step is committed or given up.
  if (found || !existsSync(join(gitDir, 'MERGE_MSG'))) return found;
  if (await resolveCommit(directory, 'CHERRY_PICK_HEAD')) return 'cherry-pick';
  return (await resolveCommit(directory, 'REVERT_HEAD')) && 'revert';
}

/** Where a rebase or a bisect notes the branches that it will write or return to. Their worktree shows none meanwhile. */
const CLAIMS = [
  ['rebase', 'rebase-merge/head-name'],
  ['rebase', 'rebase-merge/update-refs'],
  ['rebase', 'rebase-apply/head-name'],
  ['bisect', 'BISECT_START'],
] as const;

/** The operation, in any worktree, that would take back or trip over a move of this branch. */
export async function operationOn(
  branch: string,
  worktrees: Worktree[],
): Promise<{ operation: string; directory: string } | undefined> {
  for (const { directory, bare, branch: shown } of worktrees) {
    if (bare || !existsSync(join(directory, '.git'))) continue;
    const gitDir = gitFolderOf(directory) ?? join(directory, '.git');
    const names = (file: string) => readText(join(gitDir, file))?.split('\n') ?? [];
    const operation =
      CLAIMS.find(([, file]) =>
        names(file).some((name) => name === branch || name === headsRef(branch)),
      )?.[0] ??
      (shown === branch && (await operationInProgress(directory)));
    if (operation) return { operation, directory };
  }
  return undefined;
}
