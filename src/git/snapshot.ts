import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifPresent } from '../host/files.ts';
import { git } from './run.ts';

/** The tree that committing everything, untracked files too, would give. The index is left as it is. */
export async function workingTree(directory: string): Promise<string> {
  const index = await git(directory, ['rev-parse', '--path-format=absolute', '--git-path', 'index']);
  // In the git folder, which a sandboxed agent can write to.
  const scratch = mkdtempSync(join(dirname(index), 'ad-index-'));
  const env = { GIT_INDEX_FILE: join(scratch, 'index') };
  try {
    // git compares file times with the index's own to notice edits made in the same instant.
    ifPresent(() => cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true }));
    await git(directory, ['add', '--all'], { env });
    return await git(directory, ['write-tree'], { env });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const AUTHOR = { NAME: 'ad', EMAIL: 'ad@localhost' };
const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) =>
    Object.entries(AUTHOR).map(([key, value]) => [`GIT_${role}_${key}`, value]),
  ),
);

/** A commit for our own bookkeeping, which needs no identity, signature or hook of the user's. */
export function scratchCommit(
  cwd: string,
  tree: string,
  parents: string[],
  message: string,
  env?: NodeJS.ProcessEnv,
): Promise<string> {
  const parentFlags = parents.flatMap((parent) => ['-p', parent]);
  return git(cwd, ['commit-tree', '--no-gpg-sign', ...parentFlags, '-m', message, tree], {
    env: { ...IDENTITY, ...env },
  });
}
