import { existsSync, lstatSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod/mini';
import { readBytes, rewriteBytes } from '../host/bytes.ts';
import { ifPresent, isWithin, removeIfEmpty } from '../host/files.ts';
import { digest } from '../store/digest.ts';
import { statePath } from '../store/paths.ts';
import { loadRecord, loadRecords } from '../store/read.ts';
import { saveRecord } from '../store/write.ts';

const entrySchema = z.lazy(() =>
  z.object({
    schema_version: z.literal(1),
    /** What `ad` changed the path for. */
    change: z.string(),
    path: z.string(),
    /** What did not exist yet: the path itself, and folders on the way to it. */
    absent: z.array(z.string()),
    /** Of the file's contents, which are not copied because they may hold secrets. */
    digest: z.nullable(z.string()),
  }),
);
type ManifestEntry = z.infer<typeof entrySchema>;

const recordPath = (path: string): string => statePath('originals', `${digest(path)}.json`);
const loadManifest = (): ManifestEntry[] => loadRecords(statePath('originals'), entrySchema, () => {});
const statsOf = (path: string) => ifPresent(() => lstatSync(path));

/** Notes how a path of the user's is, before `ad` first changes it. */
export function rememberOriginal(change: string, path: string): void {
  if (existsSync(recordPath(path))) return;
  // A folder that was made for another change goes with whichever is taken back last.
  const shared = loadManifest().flatMap(({ absent }) => absent.filter((folder) => isWithin(path, folder)));
  const contents = statsOf(path)?.isDirectory() ? undefined : readBytes(path);
  const original: ManifestEntry = {
    schema_version: 1,
    change,
    path,
    absent: [...new Set([...absentOnWayTo(path), ...shared])],
    digest: contents === undefined ? null : digest(contents),
  };
  saveRecord(recordPath(path), original, { fsync: false });
}

function absentOnWayTo(path: string): string[] {
  return statsOf(path) ? [] : [path, ...absentOnWayTo(dirname(path))];
}

/** Everywhere that this change was made, whatever the environment says today. */
export function changedPaths(change: string): string[] {
  return loadManifest().flatMap((original) => (original.change === change ? original.path : []));
}

/** Once our part is out of a path, undoes what came with it: new line endings, and files and folders left empty. */
export function restoreOriginal(path: string): void {
  const original = loadRecord(recordPath(path), entrySchema, () => {});
  if (original?.digest) restoreLineEndings(path, original.digest);
  for (const made of original?.absent.sort((a, b) => b.length - a.length) ?? []) {
    const stats = statsOf(made);
    if (stats?.isDirectory()) removeIfEmpty(made);
    else if (stats?.isFile() && stats.size === 0) rmSync(made);
  }
  rmSync(recordPath(path), { force: true });
}

/** The digest tells when nothing else differs. A file that the user has edited since is left as it is. */
function restoreLineEndings(path: string, wanted: string): void {
  const now = readBytes(path);
  if (now === undefined || digest(now) === wanted) return;
  const original = [now, now.replace(/\r?\n/g, '\r\n')]
    .flatMap((text) => [text, text.replace(/\r?\n$/, ''), text.replace(/(\r?\n){2}$/, '')])
    .find((text) => digest(text) === wanted);
  if (original !== undefined) rewriteBytes(path, original);
}
