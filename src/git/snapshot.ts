import {
  appendFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Failure } from '../errors.ts';
import { stopIfCancelled } from '../host/caller.ts';
import { ifPresent, readText, realPath } from '../host/files.ts';
import type { Repository } from './repository.ts';
import { asEntries, git } from './run.ts';

/** An object store that can read the repository's, and takes all that git would write there. */
export interface Scratch {
  folder: string;
  objects: string;
  env: NodeJS.ProcessEnv;
}

/** Uncommitted files may be secrets, so their copies last only as long as the work. */
export async function withScratch<T>(
  { commonDir }: Repository,
  work: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'ad-scratch-'));
  const objects = join(folder, 'objects');
  const erase = () => {
    process.off('exit', erase);
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  process.on('exit', erase);
  try {
    mkdirSync(join(objects, 'info'), { recursive: true });
    writeFileSync(join(objects, 'info/alternates'), `${join(commonDir, 'objects')}\n`);
    return await work({ folder, objects, env: { GIT_OBJECT_DIRECTORY: objects } });
  } finally {
    erase();
  }
}

/** Lets it read another store too, if there is such a one. */
export function readFrom({ objects }: Scratch, store: string): void {
  const list = join(objects, 'info/alternates');
  if (existsSync(store) && !readText(list)?.includes(`${store}\n`)) appendFileSync(list, `${store}\n`);
}

/** A split index and Git LFS would each write to the git folder, and writing an index fires a hook. */
export function containedIn(folder: string): string[] {
  const settings = [
    'core.splitIndex=false',
    `lfs.storage=${join(folder, 'lfs')}`,
    'core.hooksPath=/dev/null',
  ];
  return settings.flatMap((setting) => ['-c', setting]);
}

/**
 * The tree that committing everything, untracked files too, would give. The index is left as it is.
 * With a scratch store nothing is written to the repository, and `unstaged` spares git a second search.
 */
export async function workingTree(
  directory: string,
  apart?: { scratch: Scratch; unstaged: string[] },
): Promise<string> {
  const index = await git(directory, ['rev-parse', '--path-format=absolute', '--git-path', 'index']);
  // A sandboxed agent can write to the git folder.
  const folder = mkdtempSync(join(apart?.scratch.folder ?? dirname(index), 'ad-index-'));
  const env = { ...apart?.scratch.env, GIT_INDEX_FILE: join(folder, 'index') };
  const settings = apart ? containedIn(folder) : [];
  // A path that ends in a slash is a repository of its own.
  const paths = apart?.unstaged.filter((path) => !path.endsWith('/')) ?? [];
  try {
    // git compares file times with the index's own to notice edits made in the same instant.
    ifPresent(() => cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true }));
    if (!apart) await git(directory, ['add', '--all'], { env });
    else
      await addFiles(directory, paths, (args, input) =>
        git(directory, [...settings, ...args], { env, input }),
      );
    return await git(directory, [...settings, 'write-tree'], { env });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * Brings an index up to date with these paths of a folder. A file that git refuses, for its encoding or for a filter
 * that fails, goes in as its bytes are, so that it hides neither itself nor the others.
 */
export async function addFiles(
  top: string,
  paths: string[],
  onIndex: (args: string[], input?: string) => Promise<string>,
): Promise<void> {
  const [path] = paths;
  if (path === undefined) return;
  const update = [
    '-c',
    'core.safecrlf=false',
    'update-index',
    '--add',
    '--remove',
    '--replace',
    '-z',
    '--stdin',
  ];
  try {
    await onIndex(update, asEntries(paths));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    stopIfCancelled();
    const half = paths.length >> 1;
    if (half > 0) {
      for (const part of [paths.slice(0, half), paths.slice(half)]) await addFiles(top, part, onIndex);
      return;
    }
    // Its folder may have become a link, beyond which git does not look.
    const isBeyondLink = realPath(dirname(join(top, path))) !== dirname(join(realPath(top), path));
    const stats = isBeyondLink ? undefined : ifPresent(() => lstatSync(join(top, path)));
    if (!stats?.isFile()) return void (await onIndex(['update-index', '--force-remove', '--', path]));
    // One that cannot be read is named by whoever lists what is left out.
    const id = await onIndex(['hash-object', '-w', '--no-filters', '--', path]).catch(() => undefined);
    const mode = stats.mode & 0o100 ? '100755' : '100644';
    if (id) await onIndex(['update-index', '--add', '--replace', '--cacheinfo', mode, id, path]);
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
