import { createHash } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  lstatSync,
  readFileSync,
  renameSync,
  statSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { isRebuildable, rebuildableParts } from '../../checkouts/rebuildable.ts';
import { Failure } from '../../errors.ts';
import { entries, git } from '../../git/run.ts';
import { eraseAll, ifPresent, isThere, readText, realPath, walk } from '../../host/files.ts';
import { writeAtomically } from '../../store/write.ts';
import type { Task } from '../record.ts';
import { keptPath, keptRef } from './removed.ts';

// A worktree that was moved aside sheds what can be made again, and gets its tracked files back from git on undo.

/** Larger files stay, so that none has to be held in memory. */
const LARGEST = 32 * 1024 * 1024;
const PARTIAL = '.ad-partial';

const erasedSchema = z.object({
  schema_version: z.literal(1),
  files: z.array(
    z.object({ path: z.string(), blob: z.string(), size: z.int(), mode: z.int(), mtime: z.number() }),
  ),
});
type Erased = z.infer<typeof erasedSchema>['files'][number];

const listPath = (task: Task): string => keptPath(task, 'erased.json');

/** Erases installed dependencies and caches, but never a repository, nor a folder that holds one. */
export function eraseRebuildable(worktree: string, ignored: string[]): void {
  const holdsRepository = (folder: string) => {
    let found = false;
    walk(worktree, folder, (path, stats) => {
      // uv puts a file of this name into its caches.
      found ||= basename(path) === '.git' && stats.size > 0;
      return !found;
    });
    return found;
  };
  for (const top of ignored) {
    walk(worktree, top.replace(/\/$/, ''), (path, stats) => {
      if (!stats.isDirectory() || existsSync(join(worktree, path, '.git'))) return false;
      // Git's hooks would run nothing without this one, and it is small.
      if (!isRebuildable(worktree, path) || path.includes('.husky/')) return true;
      if (!holdsRepository(path)) for (const part of rebuildableParts(join(worktree, path))) eraseAll(part);
      return false;
    });
  }
}

/** Erases each file that has, byte for byte, the content that the kept index names. */
export async function eraseCommitted(task: Task, worktree: string): Promise<void> {
  if (existsSync(listPath(task))) return;
  const listed = await git(task.repository.commonDir, ['ls-tree', '-r', '-z', '--full-tree', keptRef(task)]);
  const top = realPath(worktree);
  const isOwnFolder = new Map<string, boolean>();
  const files = entries(listed).flatMap((entry): Erased[] => {
    const [, blob, path] = /^100\d+ blob (\w+)\t(.*)$/s.exec(entry) ?? [];
    if (!blob || !path) return [];
    const [file, folder] = [join(top, path), dirname(join(top, path))];
    // A folder may have become a link to somebody else's files.
    if (!isOwnFolder.has(folder)) isOwnFolder.set(folder, realPath(folder) === folder && isWritable(folder));
    const stats = isOwnFolder.get(folder) ? ifPresent(() => lstatSync(file)) : undefined;
    if (!stats?.isFile() || stats.size > LARGEST || stats.nlink > 1 || !(stats.mode & 0o400)) return [];
    const hash = createHash(blob.length === 40 ? 'sha1' : 'sha256').update(`blob ${stats.size}\0`);
    const isSame = hash.update(readFileSync(file)).digest('hex') === blob;
    return isSame ? [{ path, blob, size: stats.size, mode: stats.mode & 0o7777, mtime: stats.mtimeMs }] : [];
  });
  writeAtomically(listPath(task), JSON.stringify({ schema_version: 1, files }));
  for (const { path } of files) unlinkSync(join(top, path));
}

function isWritable(folder: string): boolean {
  return Boolean((ifPresent(() => statSync(folder))?.mode ?? 0) & 0o200);
}

/** Writes the erased files again, past git's filters. Safe to repeat. */
export async function restoreCommitted(task: Task, worktree: string): Promise<void> {
  const text = readText(listPath(task));
  const missing = (text ? erasedSchema.parse(JSON.parse(text)).files : []).filter(
    ({ path }) => !isThere(join(worktree, path)),
  );
  while (missing.length > 0) {
    let bytes = 0;
    const last = missing.findIndex(({ size }) => {
      bytes += size;
      return bytes > 2 * LARGEST;
    });
    const batch = missing.splice(0, last < 0 ? missing.length : last);
    const input = batch.map(({ blob }) => `${blob}\n`).join('');
    const output = await git(
      task.repository.commonDir,
      ['--no-replace-objects', 'cat-file', '--batch=%(objectname)'],
      { input, encoding: 'latin1' },
    );
    let at = 0;
    for (const { path, blob, size, mode, mtime } of batch) {
      if (!output.startsWith(`${blob}\n`, at))
        throw new Failure(`git no longer has the content of ${path}.`, { fault: 'machine' });
      at += blob.length + 1;
      const file = join(worktree, path);
      writeFileSync(file + PARTIAL, output.slice(at, at + size), { encoding: 'latin1', mode: 0o600 });
      chmodSync(file + PARTIAL, mode);
      utimesSync(file + PARTIAL, mtime / 1000, mtime / 1000);
      renameSync(file + PARTIAL, file);
      at += size + 1;
    }
  }
}
