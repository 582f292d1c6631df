import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { PLUGIN_NAME } from '../agents/skills.ts';
import type { Project } from '../config/load.ts';
import { projectFileName } from '../config/load.ts';
import { entries, git } from '../git/run.ts';
import { listWorktrees } from '../git/worktrees.ts';
import { ifPresent, walk } from '../host/files.ts';
import type { Warn } from '../store/read.ts';
import { decodeUserText } from '../text/decode.ts';
import { abridge } from '../text/plain.ts';
import { type IncludeLine, matcherFor, reachesInto, readIncludeLines, whyIdle } from './include-patterns.ts';
import { hasRebuildableName, isRebuildable } from './rebuildable.ts';

const INCLUDE_FILE = '.worktreeinclude';
const DEFAULT_PATTERNS = '.env*\n.claude/settings.local.json\nCLAUDE.local.md\n';

interface IgnoredFiles {
  /** Those that `.worktreeinclude` asks for. A folder ends in a slash. */
  included: string[];
  others: string[];
  /** The lines of `.worktreeinclude`, if there is one. */
  written?: IncludeLine[];
  /** Those that were asked for, but that the new worktree does not ignore. */
  withheld?: string[];
  /** Those that the worktree lacked, and now has. */
  copied?: string[];
}

async function writtenLines({ repository, read }: Project): Promise<IncludeLine[] | undefined> {
  const text = await read(INCLUDE_FILE);
  if (text === undefined) return undefined;
  return readIncludeLines(decodeUserText(text, projectFileName(repository, INCLUDE_FILE)));
}

export async function ignoredFilesIn(project: Project, directory: string): Promise<IgnoredFiles> {
  const [written, paths] = await Promise.all([writtenLines(project), ignoredPaths(directory)]);
  const lines = written ?? readIncludeLines(DEFAULT_PATTERNS);
  const wanted = matcherFor(lines.flatMap(({ patterns }) => patterns));
  const sorted: IgnoredFiles = { included: [], others: [], written };
  const sort = (path: string): void => {
    if (wanted.ignores(path)) sorted.included.push(path);
    // Only a folder that a pattern names is opened, so that `.env*` does not search node_modules.
    else if (path.endsWith('/') && lines.some((line) => reachesInto(line, path))) {
      for (const entry of readdirSync(join(directory, path), { withFileTypes: true })) {
        sort(path + entry.name + (entry.isDirectory() ? '/' : ''));
      }
    } else sorted.others.push(path);
  };
  for (const path of paths) sort(path);
  return sorted;
}

/** A folder that is ignored whole ends in a slash, and stands for all that is in it. Our link to our skills is left out. */
export async function ignoredPaths(directory: string): Promise<string[]> {
  const paths = entries(
    await git(directory, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']),
  );
  // git names a folder that merely holds nothing but ignored files, and then those files too.
  return paths
    .filter((path, index) => !path.endsWith('/') || !paths[index + 1]?.startsWith(path))
    .filter((path) => !path.endsWith(`skills/${PLUGIN_NAME}`));
}

/** The ignored files that may be somebody's work: no clone has them, and no copy or set-up would bring them. */
export async function strayFilesIn(project: Project, directory: string): Promise<string[]> {
  return (await ignoredFilesIn(project, directory)).others.filter((path) => !isRebuildable(directory, path));
}

/** Changes whenever one of the files that `copyIncluded` would copy does. */
export async function stampOfIncluded(project: Project): Promise<string> {
  const source = await sourceOfIncluded(project);
  const stamps: string[] = [];
  for (const path of source ? (await ignoredFilesIn(project, source)).included : [])
    walk(source ?? '', path, (file, { size, ctimeMs }) => stamps.push(`${file} ${size} ${ctimeMs}`));
  return stamps.join('\n');
}

/** Those of a commit's files that are the very ones which are copied into worktrees. Each has its blob's id. */
export async function includedAmong(
  project: Project,
  files: { path: string; id: string }[],
): Promise<string[]> {
  const source = files.length > 0 ? await sourceOfIncluded(project) : undefined;
  const there = files.filter(
    ({ path }) => source && ifPresent(() => lstatSync(join(source, path)))?.isFile(),
  );
  if (!source || there.length === 0) return [];
  const { included } = await ignoredFilesIn(project, source);
  const isIncluded = (path: string) =>
    included.some((each) => each === path || (each.endsWith('/') && path.startsWith(each)));
  const same = new Set<string>();
  for (const { path, id } of there)
    if (isIncluded(path) && (await git(source, ['hash-object', '--', path])) === id) same.add(path);
  return [...same];
}

export function copyFiles(paths: string[], from: string, to: string): void {
  const isCopyable = (path: string) => !lstatSync(path).isSocket() && !lstatSync(path).isFIFO();
  const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter: isCopyable };
  for (const path of paths) {
    const [source, copy] = [join(from, path), join(to, path)];
    if (lstatSync(copy, { throwIfNoEntry: false })) continue;
    if (lstatSync(source).isSymbolicLink()) copyLink(source, copy);
    else cpSync(source, copy, options);
  }
}

/** Node 26's cpSync throws when it is given a link that leads nowhere. */
function copyLink(source: string, copy: string): void {
  mkdirSync(dirname(copy), { recursive: true });
  symlinkSync(readlinkSync(source), copy);
}

/** Copies ignored files such as `.env` into a worktree, and returns what it took and what it left. */
export async function copyIncluded(project: Project, worktree: string): Promise<IgnoredFiles> {
  const source = await sourceOfIncluded(project);
  if (!source) return { included: [], others: [] };
  const ignored = await ignoredFilesIn(project, source);
  const fresh = ignored.included.filter(
    (path) => !lstatSync(join(worktree, path), { throwIfNoEntry: false }),
  );
  copyFiles(fresh, source, worktree);
  // Asked only now, because a folder may bring the .gitignore that covers it.
  const withheld = await committable(fresh, worktree);
  for (const path of withheld) rmSync(join(worktree, path), { recursive: true });
  return { ...ignored, withheld, copied: fresh.filter((path) => !withheld.includes(path)) };
}

/** Each of those files by itself, without links, for a worktree on another machine. */
export async function includedFiles(
  project: Project,
  from?: string,
): Promise<{ source: string; paths: string[] }> {
  const source = from ?? (await sourceOfIncluded(project));
  const paths: string[] = [];
  for (const path of source ? (await ignoredFilesIn(project, source)).included : [])
    walk(source ?? '', path, (file, stats) => !stats.isFile() || paths.push(file));
  return { source: source ?? '', paths };
}

/** A worktree has its own commit's ignore rules, which may not be those of the checkout that was copied from. */
async function committable(paths: string[], worktree: string): Promise<string[]> {
  if (paths.length === 0) return [];
  const untracked = entries(await git(worktree, ['ls-files', '-z', '--others', '--exclude-standard']));
  return paths.filter((path) =>
    untracked.some((file) => (path.endsWith('/') ? file.startsWith(path) : file === path)),
  );
}

/** The primary checkout, or in a bare layout the default branch's worktree. */
async function sourceOfIncluded({ repository, defaultBranch: wanted }: Project): Promise<string | undefined> {
  if (!repository.bare) return repository.root;
  const worktrees = await listWorktrees(repository);
  return worktrees.find(({ branch, directory }) => branch && branch === wanted && existsSync(directory))
    ?.directory;
}

export function describeCopy(
  { included, others, written = [], withheld = [], copied = [] }: IgnoredFiles,
  note: Warn,
): void {
  if (copied.length > 0) note(`Copied ${abridge(copied, 5).join(', ')}.`);
  if (withheld.length > 0) {
    const names = abridge(withheld, 5).join(', ');
    note(
      `Did not copy ${names}, which this branch does not ignore and could commit. Commit the rule in .gitignore, or add it to .git/info/exclude.`,
    );
  }
  // Nobody expects installed packages to be copied.
  const missed = others.filter((path) => !hasRebuildableName(path));
  if (missed.length > 0)
    note(`Left behind ${abridge(missed, 3).join(', ')}. ${INCLUDE_FILE} says which ignored files to copy.`);
  const idle = written.flatMap((line) => {
    const why = whyIdle(line, included, others);
    return why ? `${INCLUDE_FILE}, line ${line.number}: ${line.written} ${why}.` : [];
  });
  for (const remark of abridge(idle, 5)) note(remark);
}
