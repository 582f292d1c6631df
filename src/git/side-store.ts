import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { namesIn } from '../host/files.ts';
import type { Repository } from './repository.ts';
import { git } from './run.ts';

// Packs beside the repository's own, which `git gc` never sees. So what they hold lasts without a ref.

export interface Objects {
  /** Commits with their history, trees and blobs. */
  wanted: string[];
  /** What these reach is held elsewhere. */
  except: string[];
}

/** `store` lies in the repository's git folder, and moves with it. */
export function ensureStore({ commonDir }: Repository, store: string): string {
  if (existsSync(join(store, 'info/alternates'))) return store;
  for (const folder of ['info', 'pack']) mkdirSync(join(store, folder), { recursive: true, mode: 0o700 });
  writeFileSync(join(store, 'info/alternates'), `${relative(store, join(commonDir, 'objects'))}\n`);
  return store;
}

/** Copies objects from the store `from` to a new pack in `to`, and returns its name. There is none if it would be empty. */
export async function copyObjects(
  { commonDir }: Repository,
  { wanted, except }: Objects,
  { from, to }: { from: string; to: string },
): Promise<string> {
  const env = { GIT_OBJECT_DIRECTORY: from };
  const lines = (list: string[]) => list.map((line) => `${line}\n`).join('');
  // What only a rewritten base had may be gone, and must not stop the rest.
  const found = await git(commonDir, ['cat-file', '--batch-check=%(objectname)'], {
    env,
    input: lines([...wanted, ...except]),
  });
  const revisions = found
    .split('\n')
    .map((id, at) => (at < wanted.length ? id : `^${id}`))
    .filter((id) => /^\^?\w+$/.test(id));
  const flags = ['--revs', '--quiet', '--non-empty', '--missing=allow-any', '--window=0'];
  // A pack is renamed into its place, so it is begun there.
  return git(commonDir, ['-c', 'pack.packSizeLimit=0', 'pack-objects', ...flags, join(to, 'pack', 'pack')], {
    env: {
      GIT_OBJECT_DIRECTORY: to,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${from.replace(/["\\]/g, '\\$&')}"`,
    },
    input: lines(revisions),
  });
}

/** Leaves the store with these objects and no others. `settle` records that, before the old ones go. */
export async function keepOnly(
  repository: Repository,
  objects: Objects,
  { from, to }: { from: string; to: string },
  settle: () => void,
): Promise<void> {
  const name = await copyObjects(repository, objects, { from, to });
  settle();
  for (const file of namesIn(join(to, 'pack')))
    if (!name || !file.includes(name)) rmSync(join(to, 'pack', file), { force: true });
}
