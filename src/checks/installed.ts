import { existsSync, lstatSync, rmSync, type Stats, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { entries, git, tryGit } from '../git/run.ts';
import { gitFolderOf } from '../git/worktrees.ts';
import { ifPresent, readText, walk } from '../host/files.ts';
import { digest } from '../store/digest.ts';
import { loadRecord } from '../store/read.ts';
import { saveRecord, writeAtomically } from '../store/write.ts';
import { toolSettings } from './tool-settings.ts';

// The clean checkout keeps what an install made, for as long as another install would make the same.

/** What decides an install besides the lock file. As a pathspec, each matches in any folder. */
const MANIFESTS = [
  ...[
    '*package.json',
    '*.npmrc',
    '*.yarnrc*',
    '*pnpm-workspace.yaml',
    '*.pnpmfile.cjs',
    '*bunfig.toml',
    '*.patch',
  ],
  ...['*pyproject.toml', '*uv.toml', '*poetry.toml', '*.python-version', '*setup.py', '*binding.gyp'],
  // A dependency's install script looks for it, and makes a client of it.
  '*.prisma',
];

const INSTALL_SCRIPT = /"(?:pre|post)?(?:install|prepare|prepublish)"\s*:\s*"((?:[^"\\]|\\.)*)"/g;
/** These print something, or install git hooks. */
const READS_NO_SOURCES =
  /^\s*(npx )?(echo|printf|basename|pwd|true|exit|husky|lefthook|simple-git-hooks|only-allow)\b(?!.*(\$\(|[`<]))/;
const BUILDS_PYTHON = /setuptools|maturin|scikit|meson|\.hooks|poetry\.build|^build *=|\bpath *=/m;

const MOST_ADDITIONS = 500;

const installSchema = z.object({
  schema_version: z.literal(2),
  inputs: z.string(),
  /** The files and folders that it made. */
  outputs: z.array(z.string()),
  /** The tracked files that it read, as `git ls-files --stage` listed them. */
  read: z.array(z.string()),
  /** The folders that it listed, each with a digest of the tracked names in it. */
  listed: z.record(z.string(), z.string()),
});

/** In the checkout's own git folder, the records go when the checkout does. */
const recordPath = (checkout: string, name = 'ad-installed.json'): string =>
  join(gitFolderOf(checkout) ?? checkout, name);
const STAMPS = 'ad-installed.files';

const lastInstall = (checkout: string): z.infer<typeof installSchema> | undefined =>
  loadRecord(recordPath(checkout), installSchema, () => {});

export function installedPaths(checkout: string): string[] {
  return lastInstall(checkout)?.outputs ?? [];
}

export function forgetInstall(checkout: string): void {
  rmSync(recordPath(checkout), { force: true });
}

/** Whether a manifest has the install build or copy the project's own files, so that it depends on all of them. */
function usesSources(path: string, text: string, command: string): boolean {
  if (path.endsWith('.npmrc')) return /^\s*install-links\s*=\s*true/m.test(text);
  if (path.endsWith('pyproject.toml')) return BUILDS_PYTHON.test(text);
  if (!path.endsWith('package.json')) return /(setup\.py|binding\.gyp)$/.test(path);
  const scripts = [...text.matchAll(INSTALL_SCRIPT)].flatMap(([, script = '']) => script.split(/&&|\|\|?|;/));
  // npm links a package from a folder, and the others copy it.
  const copies = !command.startsWith('npm ') && /"file:|"injected"/.test(text);
  return copies || !scripts.every((script) => READS_NO_SOURCES.test(script));
}

/** A digest of all that an install with this command and lock file depends on. */
export async function inputsOfInstall(
  checkout: string,
  { tree, tracked }: { tree: string; tracked: string[] },
  recipe: { command: string; file: string },
): Promise<string> {
  const listed = await git(checkout, ['ls-files', '-z', '--stage', '--', recipe.file, ...MANIFESTS]);
  const manifests = entries(listed)
    .map(pathOf)
    .map((path) => ({ path, text: path === recipe.file ? '' : (readText(join(checkout, path)) ?? '') }));
  const needsAll = manifests.some(({ path, text }) => usesSources(path, text, recipe.command));
  const sought = needsAll ? tree : namesSought(manifests, tracked.map(pathOf)).join('\0');
  return digest(recipe.command, listed, sought, process.version, ...toolSettings());
}

/**
 * Looking for a file that is not there leaves no trace. An install looks for settings beside a manifest, and for
 * the programs that one names.
 */
function namesSought(manifests: { path: string; text: string }[], tracked: string[]): string[] {
  const folders = new Set(manifests.map(({ path }) => dirname(path)));
  const named = new Set(
    manifests.flatMap(({ path, text }) =>
      (text.match(/(?<=")[^"\s]+(?=")/g) ?? []).map((word) => join(dirname(path), word)),
    ),
  );
  return tracked.filter((path) => folders.has(dirname(path)) || named.has(path));
}

/** Whether the checkout holds just what an install from these inputs made, once what tests added to it has gone. */
export async function restoreInstall(checkout: string, inputs: string): Promise<boolean> {
  const last = lastInstall(checkout);
  if (last?.inputs !== inputs) return false;
  const tracked = new Set(await trackedFiles(checkout));
  if (!last.read.every((entry) => tracked.has(entry))) return false;
  const folders = foldersOf([...tracked]);
  if (Object.entries(last.listed).some(([folder, names]) => folders.get(folder) !== names)) return false;
  const unseen = new Set(entries(readText(recordPath(checkout, STAMPS)) ?? 'lost'));
  const added: string[] = [];
  for (const output of last.outputs)
    walk(checkout, output, (path, stats) => unseen.delete(stampOfFile(path, stats)) || !added.push(path));
  if (unseen.size > 0 || added.length > MOST_ADDITIONS) return false;
  const clean = ['--literal-pathspecs', 'clean', '--quiet', '-ffdx', '--', ...added];
  return added.length === 0 || (await tryGit(checkout, clean)).code === 0;
}

/** Installs, and notes what that made. */
export async function recordInstall(
  checkout: string,
  inputs: string,
  install: () => Promise<void>,
): Promise<void> {
  const untracked = async () => entries(await git(checkout, ['ls-files', '-z', '--others', '--directory']));
  const before = await untracked();
  const { read, listed } = await readBy(install, checkout);
  const outputs = (await untracked())
    .filter((path) => !before.includes(path))
    .map((path) => path.replace(/\/$/, ''));
  // What it did to tracked files, or inside submodules, will be undone before the next merge.
  const inSubmodules =
    existsSync(join(checkout, '.gitmodules')) &&
    (await git(checkout, [
      'submodule',
      '--quiet',
      'foreach',
      '--recursive',
      'git ls-files --others --directory',
    ]));
  const changes = await tryGit(checkout, ['-c', 'core.fileMode=true', 'diff', '--quiet']);
  if (outputs.length === 0 || inSubmodules || changes.code !== 0) return;
  const stamps: string[] = [];
  for (const output of outputs)
    walk(checkout, output, (path, stats) => stamps.push(stampOfFile(path, stats)));
  writeAtomically(recordPath(checkout, STAMPS), stamps.join('\0'), { fsync: false });
  const record: z.infer<typeof installSchema> = { schema_version: 2, inputs, outputs, read, listed };
  saveRecord(recordPath(checkout), record);
}

export const pathOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);

/** As `git ls-files --stage` lists them. */
export async function trackedFiles(checkout: string): Promise<string[]> {
  return entries(await git(checkout, ['ls-files', '-z', '--stage']));
}

/** No manifest says what a dependency's install script reads. Access times do, on a disk that keeps them. */
async function readBy(
  install: () => Promise<void>,
  checkout: string,
): Promise<Pick<z.infer<typeof installSchema>, 'read' | 'listed'>> {
  const statsOf = (path: string) => ifPresent(() => lstatSync(join(checkout, path)));
  const tracked = await trackedFiles(checkout);
  const files = tracked.filter((entry) => statsOf(pathOf(entry))?.isFile());
  const folders = [...foldersOf(tracked)].filter(([path]) => statsOf(path)?.isDirectory());
  for (const path of [...files.map(pathOf), ...folders.map(([folder]) => folder)])
    utimesSync(join(checkout, path), 0, statsOf(path)?.mtime ?? 0);
  await install();
  const wasRead = (path: string) => statsOf(path)?.atimeMs !== 0;
  return {
    read: files.filter((entry) => wasRead(pathOf(entry))),
    listed: Object.fromEntries(folders.filter(([path]) => wasRead(path))),
  };
}

/** A digest of the names in each folder below the top, which every tool lists in looking for its manifest. */
function foldersOf(tracked: string[]): Map<string, string> {
  const names = new Map<string, Set<string>>();
  for (const entry of tracked)
    for (let path = pathOf(entry); path.includes('/'); path = dirname(path))
      names.set(dirname(path), (names.get(dirname(path)) ?? new Set<string>()).add(path));
  return new Map([...names].map(([folder, inside]) => [folder, digest([...inside].join('\0'))]));
}

/** Not the change time, which moves when a package manager links the same file into another project. */
function stampOfFile(path: string, stats: Stats): string {
  return stats.isDirectory() ? path : `${path} ${stats.ino} ${stats.mode} ${stats.size} ${stats.mtimeMs}`;
}
