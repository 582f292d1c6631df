import { cpSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../errors.ts';
import { ifPresent } from '../host/files.ts';
import { entries, git, tryGit } from './run.ts';
import type { Scratch } from './scratch.ts';

/** The tree of a worktree as it is, written only to the scratch store. `unstaged` spares git a second search. */
export async function scratchTree(directory: string, unstaged: string[], scratch: Scratch): Promise<string> {
  const index = await git(directory, ['rev-parse', '--path-format=absolute', '--git-path', 'index']);
  const env = { ...scratch.env, GIT_INDEX_FILE: join(mkdtempSync(join(scratch.folder, 'index-')), 'index') };
  ifPresent(() => cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true }));
  // A split index and Git LFS would each write to the git folder, and writing an index fires a hook.
  const contained = [
    'core.splitIndex=false',
    `lfs.storage=${join(scratch.folder, 'lfs')}`,
    'core.hooksPath=/dev/null',
  ].flatMap((setting) => ['-c', setting]);
  // A path that ends in a slash is a repository of its own.
  const input = unstaged.flatMap((path) => (path.endsWith('/') ? [] : `${path}\0`)).join('');
  const update = [...contained, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
  // It refuses a few changes that `add` takes, such as a folder that has become a symlink.
  if (input && (await tryGit(directory, update, { env, input })).code !== 0)
    await tryGit(directory, [...contained, 'add', '--all', '--ignore-errors'], { env });
  return git(directory, [...contained, 'write-tree'], { env });
}

export interface DryMerge {
  tree: string;
  conflicts: string[];
}

/** What merging two commits would give. It is written to the scratch store, if there is one. */
export async function dryMerge(
  cwd: string,
  ours: string,
  theirs: string,
  scratch?: Scratch,
): Promise<DryMerge> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, theirs];
  const { code, stdout, stderr } = await tryGit(cwd, args, { env: scratch?.env });
  const [tree, ...paths] = entries(stdout);
  if (!tree) throw new Failure(`git merge-tree failed: ${stderr.trim()}`);
  // git moves a file out of a folder's way by adding the commit to its name.
  const conflicts = [...new Set(paths.map((path) => path.replace(new RegExp(`~(${ours}|${theirs})$`), '')))];
  // A folder that was renamed to several places is a conflict of no one file.
  return { tree, conflicts: code !== 0 && conflicts.length === 0 ? ['.'] : conflicts };
}
