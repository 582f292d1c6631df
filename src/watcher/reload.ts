import { statSync } from 'node:fs';
import { stampOf } from '../host/files.ts';

/** File times are coarse, so a change this recent may yet be followed by one with the same stamp. */
const FRESH_MS = 50;

/** A value that is loaded again only when its file or folder has changed. */
export function reloading<T>(path: string, load: () => T): () => T {
  let cached: { stamp: string; value: T } | undefined;
  return () => {
    const stamp = stampOf(path);
    if (cached?.stamp === stamp) return cached.value;
    const fresh = Math.abs(Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < FRESH_MS;
    const value = load();
    cached = fresh ? undefined : { stamp, value };
    return value;
  };
}
