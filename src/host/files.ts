import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
} from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { hasCode } from '../errors.ts';

// Node copies its defaults for each call that names only an encoding.
const AS_TEXT = { encoding: 'utf8' } as const;

/** The result of a file operation, or nothing if the file is not there. */
export function ifPresent<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

export function readText(path: string): string | undefined {
  return ifPresent(() => readFileSync(path, AS_TEXT));
}

export function namesIn(folder: string): string[] {
  return ifPresent(() => readdirSync(folder)) ?? [];
}

/** A path without symlinks, as far as it exists. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  return (
    ifPresent(() => realpathSync.native(absolute)) ?? join(realPath(dirname(absolute)), basename(absolute))
  );
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function removeIfEmpty(folder: string): void {
  if (ifPresent(() => readdirSync(folder))?.length === 0) rmdirSync(folder);
}

/** Removes those of a folder's files that have not been written for that long. */
export function removeOlderThan(folder: string, ms: number, mayGo = (_name: string) => true): void {
  for (const path of namesIn(folder)
    .filter(mayGo)
    .map((name) => join(folder, name))) {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats && !stats.isDirectory() && Date.now() - stats.mtimeMs >= ms) rmSync(path, { force: true });
  }
}

/** Changes whenever the file or folder does. */
export function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.mtimeMs} ${stats.size} ${stats.mode}` : '';
}

/** Also a link that leads nowhere. */
export function isThere(path: string): boolean {
  return ifPresent(() => lstatSync(path)) !== undefined;
}

/** Visits what lies under a folder, by its path from `root`. A folder is entered unless `visit` says false. */
export function walk(root: string, folder: string, visit: (path: string, stats: Stats) => unknown): void {
  const stats = ifPresent(() => lstatSync(join(root, folder)));
  if (!stats || visit(folder, stats) === false || !stats.isDirectory()) return;
  for (const name of namesIn(join(root, folder))) walk(root, join(folder, name), visit);
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** Like `rm -rf`, which folders without write permission would stop. Go and Bazel make those. */
export function eraseAll(path: string): void {
  const erase = () => ifPresent(() => rmSync(path, { recursive: true, force: true, maxRetries: 10 }));
  try {
    erase();
  } catch {
    walk(path, '.', (each, stats) => stats.isDirectory() && chmodSync(join(path, each), 0o700));
    erase();
  }
}
