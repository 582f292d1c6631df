import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import * as z from 'zod/mini';
import { hasCode } from '../../errors.ts';
import { headsRef, resolveCommit } from '../../git/branches.ts';
import { asEntries } from '../../git/run.ts';
import { addFiles, readFrom } from '../../git/snapshot.ts';
import { type GitStatus, readStatus } from '../../git/status.ts';
import { indexEntryOf, NO_FILE, type Workbench, withIndex } from '../../git/trees.ts';
import { operationInProgress } from '../../git/worktrees.ts';
import { ifPresent, realPath } from '../../host/files.ts';
import { abridge } from '../../text/plain.ts';
import { forkOf } from '../fork.ts';
import type { Task } from '../record.ts';
import { checkpointPath, objectsOf } from './places.ts';

// A snapshot is a commit and what `git status` says differs from it, so it costs little more than that command.
// Files are copied byte for byte, past git's filters, which may drop part of one.

const MB = 1024 * 1024;
const LARGEST_FILE = 20 * MB;
const MOST_BYTES = 100 * MB;
const MOST_FILES = 10_000;
export const OWN_REPOSITORY = 'a repository of its own';

/** With neither `content` nor `link`, it has been deleted. */
const fileSchema = z.object({
  path: z.string(),
  /** The name of its copy. */
  content: z.optional(z.string()),
  mode: z.optional(z.int()),
  /** While this stays the same, the file need not be read again. */
  stamp: z.optional(z.string()),
  link: z.optional(z.string()),
});
export const skippedSchema = z.object({ path: z.string(), reason: z.string() });

export const snapshotSchema = z.object({
  head: z.string(),
  /** The one that was checked out. */
  branch: z.nullable(z.string()),
  /** Of the task's own branch. */
  tip: z.nullable(z.string()),
  fork: z.string(),
  stacked_at: z.optional(z.string()),
  /** A rebase or the like that was under way. */
  operation: z.optional(z.string()),
  staged: z.array(z.string()),
  /** From `git add --intent-to-add`. */
  intended: z.array(z.string()),
  files: z.array(fileSchema),
  skipped: z.array(skippedSchema),
});

export type Snapshot = z.infer<typeof snapshotSchema>;
export type SavedFile = z.infer<typeof fileSchema>;
export type Skipped = z.infer<typeof skippedSchema>;

/** No stats if it has been deleted. */
export interface Found {
  path: string;
  stats?: Stats;
}

/** Nothing for a path that leads through a link, which is somebody else's file. */
export function statsOf(directory: string, path: string): Stats | undefined {
  const file = join(realPath(directory), path);
  return realPath(dirname(file)) === dirname(file) ? ifPresent(() => lstatSync(file)) : undefined;
}

function examine(directory: string, path: string): Found | Skipped {
  try {
    const stats = statsOf(directory, path);
    if (!stats && path.includes('\ufffd')) return { path, reason: 'its name is not UTF-8' };
    if (!stats || stats.isSymbolicLink()) return { path, stats };
    if (stats.isDirectory())
      return existsSync(join(directory, path, '.git')) ? { path, reason: OWN_REPOSITORY } : { path };
    if (!stats.isFile()) return { path, reason: 'no ordinary file' };
    if (stats.size > LARGEST_FILE) return { path, reason: `larger than ${LARGEST_FILE / MB} MB` };
    accessSync(join(directory, path), constants.R_OK);
    return { path, stats };
  } catch (error) {
    if (!hasCode(error, 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG')) throw error;
    return { path, reason: 'unreadable' };
  }
}

/** Which of the changed files can be copied. Past the limits, tracked ones come first, and then the small. */
export function sortOut(
  directory: string,
  { unstaged, unreadable, lines }: Pick<GitStatus, 'unstaged' | 'unreadable' | 'lines'>,
): { found: Found[]; skipped: Skipped[] } {
  const untracked = new Set(lines.filter((line) => line.startsWith('?')).map((line) => line.slice(3)));
  const crowded = crowdedFolders([...untracked]);
  const skipped = [
    ...unreadable.map((path) => ({ path, reason: 'unreadable' })),
    ...crowded.map((path) => ({ path, reason: `more than ${MOST_FILES} untracked files` })),
  ];
  const found: Found[] = [];
  for (const path of new Set(unstaged)) {
    if (crowded.some((folder) => path.startsWith(`${folder}/`))) continue;
    const each = examine(directory, path.replace(/\/$/, ''));
    if ('reason' in each) skipped.push(each);
    else found.push(each);
  }
  const rank = ({ path, stats }: Found) => (untracked.has(path) ? LARGEST_FILE : 0) + (stats?.size ?? 0);
  let bytes = 0;
  const last = found
    .sort((a, b) => rank(a) - rank(b))
    .findIndex(({ stats }) => {
      bytes += stats?.size ?? 0;
      return bytes > MOST_BYTES;
    });
  for (const { path } of last < 0 ? [] : found.splice(last))
    skipped.push({ path, reason: `past ${MOST_BYTES / MB} MB in all` });
  return { found, skipped };
}

/** Such as installed dependencies that nothing ignores. The deepest folder that holds so many is the one. */
function crowdedFolders(untracked: string[]): string[] {
  const counts = new Map<string, number>();
  for (const path of untracked.length > MOST_FILES ? untracked : [])
    for (let folder = dirname(path); folder !== '.'; folder = dirname(folder))
      counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const crowded = [...counts].filter(([, amount]) => amount > MOST_FILES).map(([folder]) => folder);
  return crowded.filter((folder) => !crowded.some((other) => other.startsWith(`${folder}/`)));
}

export function describeSkipped(skipped: Skipped[]): string {
  return abridge(
    skipped.map(({ path, reason }) => `${path} (${reason})`),
    10,
  ).join(', ');
}

/** Each once. */
export function skippedIn(...versions: { skipped: Skipped[] }[]): Skipped[] {
  return [...new Map(versions.flatMap(({ skipped }) => skipped).map((each) => [each.path, each])).values()];
}

export function isAmong(skipped: Pick<Skipped, 'path'>[]): (path: string) => boolean {
  const paths = new Set(skipped.map(({ path }) => path));
  const covers = (path: string): boolean => path !== '.' && (paths.has(path) || covers(dirname(path)));
  return covers;
}

export async function saveFiles(task: Task, found: Found[], earlier: SavedFile[] = []): Promise<SavedFile[]> {
  const known = new Map(earlier.map((file) => [file.path, file]));
  const saved: SavedFile[] = [];
  for (const each of found) {
    saved.push(saveFile(task, each, known.get(each.path)));
    // The watcher has hooks to read meanwhile.
    await setImmediate();
  }
  return saved;
}

function saveFile(task: Task, { path, stats }: Found, known: SavedFile | undefined): SavedFile {
  const file = join(task.directory, path);
  if (!stats) return { path };
  if (stats.isSymbolicLink()) return { path, link: ifPresent(() => readlinkSync(file)) };
  // An edit in the same instant as the last would leave the times as they are.
  const stamp = Date.now() - stats.ctimeMs > 2000 ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : undefined;
  if (stamp && known?.stamp === stamp) return known;
  const bytes = ifPresent(() => readFileSync(file));
  if (!bytes) return { path };
  const content = process.getBuiltinModule('node:crypto').createHash('sha256').update(bytes).digest('hex');
  const copy = checkpointPath(task, 'files', content);
  if (!existsSync(copy)) {
    mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
    writeFileSync(`${copy}.part`, bytes, { mode: 0o600 });
    renameSync(`${copy}.part`, copy);
  }
  return { path, content, mode: stats.mode & 0o777, stamp };
}

/** Nothing may be at its path. */
export async function writeSavedFile(
  task: Task,
  { path, content, mode, link }: SavedFile,
  top: string,
): Promise<void> {
  const file = join(top, path);
  mkdirSync(dirname(file), { recursive: true });
  if (link !== undefined) return symlinkSync(link, file);
  await copyFile(checkpointPath(task, 'files', content ?? ''), file, constants.COPYFILE_EXCL);
  chmodSync(file, mode ?? 0o644);
}

export const isDeleted = ({ content, link }: SavedFile): boolean =>
  content === undefined && link === undefined;

export function snapshotOfCommit(head: string): Snapshot {
  return { head, branch: null, tip: head, fork: head, staged: [], intended: [], files: [], skipped: [] };
}

/** Nothing for a worktree on a branch that has no commit. `earlier` spares it work. */
export async function takeSnapshot(task: Task, earlier?: Snapshot): Promise<Snapshot | undefined> {
  const { directory, stacked_at } = task;
  const [status, operation] = await Promise.all([readStatus(directory), operationInProgress(directory)]);
  const { head, branch = null, staged, lines } = status;
  if (!/^\w+$/.test(head)) return undefined;
  const { found, skipped } = sortOut(directory, status);
  const isSameCommit = earlier?.head === head && earlier.stacked_at === stacked_at && !task.landed;
  const [files, tip, fork] = await Promise.all([
    saveFiles(task, found, earlier?.files),
    branch === task.branch ? head : resolveCommit(directory, headsRef(task.branch)),
    isSameCommit ? earlier.fork : forkOf(task, head).catch(() => head),
  ]);
  const intended = lines.filter((line) => line.startsWith(' A')).map((line) => line.slice(3));
  return { head, branch, tip: tip ?? null, fork, stacked_at, operation, staged, intended, files, skipped };
}

/** The tree that committing everything would have given. What was skipped is in it as the index had it. */
export async function treeOfSnapshot(
  bench: Workbench,
  task: Task,
  { head, staged, files }: Snapshot,
): Promise<string> {
  readFrom(bench.scratch, objectsOf(task));
  if (staged.length + files.length === 0) return head;
  return withIndex(bench, head, async (onIndex, folder) => {
    const [top, present] = [join(folder, 'files'), files.filter((file) => !isDeleted(file))];
    const deleted = files
      .filter(isDeleted)
      .map(({ path }) => indexEntryOf({ path, mode: NO_FILE, id: head }));
    const merged = staged.filter((entry) => /^\w+ \w+ 0/.test(entry));
    await onIndex(['update-index', '-z', '--index-info'], { input: asEntries([...merged, ...deleted]) });
    for (const file of present) await writeSavedFile(task, file, top);
    const env = { GIT_DIR: task.repository.commonDir, GIT_WORK_TREE: top };
    await addFiles(
      top,
      present.map(({ path }) => path),
      (args, input) => onIndex(args, { cwd: top, env, input }),
    );
    return onIndex(['write-tree']);
  });
}
