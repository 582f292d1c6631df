import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type DryMerge, dryMerge } from './dry-merge.ts';
import { asEntries, entries, type GitOptions, git, IN_GIT_FOLDER, tryGit } from './run.ts';
import { containedIn, type Scratch, scratchCommit } from './snapshot.ts';
import { WHOLE } from './worktrees.ts';

/** Where trees are compared and made, with nothing written to the repository. */
export interface Workbench {
  cwd: string;
  scratch: Scratch;
}

export const NO_FILE = '000000';
export const SUBMODULE = '160000';

export interface TreeEntry {
  path: string;
  mode: string;
  id: string;
}

/** A side that lacks the file has the mode `NO_FILE`. The paths differ only for a rename. */
export interface TreeChange {
  from: TreeEntry;
  to: TreeEntry;
}

/** A binary file has no count of lines. */
export interface CountedChange extends TreeChange {
  added: number | null;
  removed: number | null;
}

async function listChanges({ cwd, scratch }: Workbench, args: string[]): Promise<[TreeChange[], string[]]> {
  const flags = ['-r', '-z', '--raw', '--ignore-submodules=none'];
  const fields = entries(await git(cwd, ['diff-tree', ...flags, ...args, '--'], { env: scratch.env }));
  const changes: TreeChange[] = [];
  let at = 0;
  while (fields[at]?.startsWith(':')) {
    const [oldMode = '', mode = '', oldId = '', id = '', status = ''] = (fields[at++] ?? '')
      .slice(1)
      .split(' ');
    const oldPath = fields[at++] ?? '';
    const path = status.startsWith('R') ? (fields[at++] ?? '') : oldPath;
    changes.push({ from: { path: oldPath, mode: oldMode, id: oldId }, to: { path, mode, id } });
  }
  return [changes, fields.slice(at)];
}

/** A rename is a deletion and an addition. */
export async function diffTrees(bench: Workbench, from: string, to: string): Promise<TreeChange[]> {
  return from === to ? [] : (await listChanges(bench, [from, to]))[0];
}

/** With renames found, and lines counted. */
export async function countChanges(bench: Workbench, from: string, to: string): Promise<CountedChange[]> {
  const [changes, counts] = await listChanges(bench, ['--numstat', '--find-renames', from, to]);
  let at = 0;
  return changes.map((change) => {
    const [added = null, removed = null] = (counts[at] ?? '')
      .split('\t', 2)
      .map((amount) => (amount === '-' ? null : Number(amount)));
    at += change.from.path === change.to.path ? 1 : 3;
    return { ...change, added, removed };
  });
}

export const indexEntryOf = ({ mode, id, path }: TreeEntry): string => `${mode} ${id} 0\t${path}`;

export type GitOnIndex = (args: string[], options?: GitOptions & { cwd?: string }) => Promise<string>;

/** Gives the work an index of its own, which starts out as this tree. */
export async function withIndex<T>(
  { cwd, scratch }: Workbench,
  tree: string,
  work: (git: GitOnIndex, folder: string) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(scratch.folder, 'index-'));
  const env = { ...scratch.env, GIT_INDEX_FILE: join(folder, 'index') };
  const onIndex: GitOnIndex = (args, options) =>
    git(options?.cwd ?? cwd, [...containedIn(folder), ...WHOLE, ...args], {
      ...options,
      env: { ...env, ...options?.env },
    });
  try {
    await onIndex(['read-tree', '--no-recurse-submodules', tree]);
    return await work(onIndex, folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** `tree`, with some paths as `other` has or lacks them. */
export async function withFilesOf(
  bench: Workbench,
  tree: string,
  other: string,
  isWanted: (path: string) => boolean,
): Promise<string> {
  const wanted = (await diffTrees(bench, tree, other)).filter(({ to }) => isWanted(to.path));
  if (wanted.length === 0) return tree;
  return withIndex(bench, tree, async (onIndex) => {
    const input = asEntries(wanted.map(({ to }) => indexEntryOf(to)));
    await onIndex(['update-index', '-z', '--index-info'], { input });
    return onIndex(['write-tree']);
  });
}

/**
 * Makes on `onto` the changes that lead from one tree to another. A file in conflict stays as `onto` has it, or with
 * `marksConflicts` has both sides between markers.
 */
export async function carry(
  bench: Workbench,
  { from, to, onto }: { from: string; to: string; onto: string },
  { marksConflicts = false } = {},
): Promise<{ tree: string; conflicts: string[] }> {
  if (from === onto || from === to) return { tree: from === to ? onto : to, conflicts: [] };
  const { cwd, scratch } = bench;
  const commit = (tree: string, ...parents: string[]) =>
    scratchCommit(cwd, `${tree}^{tree}`, parents, 'carry', scratch.env);
  const [base, gitDir, emptyTree] = await Promise.all([
    commit(from),
    git(cwd, ['rev-parse', '--absolute-git-dir']),
    git(cwd, ['mktree'], { env: scratch.env, input: '' }),
  ]);
  const [ours, theirs] = await Promise.all([commit(onto, base), commit(to, base)]);
  // A merge driver may take one side or both without a word. In the git folder, no `.gitattributes` names one.
  const settings = [
    `'${IN_GIT_FOLDER}'`,
    "'core.attributesFile=/dev/null'",
    "'merge.default=text'",
    // git would move a new file along with its folder's others, and call that a conflict.
    "'merge.directoryRenames=false'",
    `'attr.tree=${emptyTree}'`,
  ];
  const env = { ...scratch.env, GIT_CONFIG_PARAMETERS: settings.join(' ') };
  const merged = await dryMerge(gitDir, ours, theirs, { ...scratch, env });
  const settled = await settleAs(bench, merged, onto);
  const tree = marksConflicts
    ? await withMarkers(bench, settled, merged, { [ours]: 'base', [theirs]: 'task' })
    : settled;
  return { tree, conflicts: merged.conflicts };
}

/** For a conflict that git cannot mark, as in a binary file or one that a side has deleted. */
const WHOLE_CONFLICT = '<<<<<<< the base and the task were in conflict over this file\n';

/** However such a file is then settled, it differs from this, and the difference shows what was given up. */
async function withMarkers(
  bench: Workbench,
  settled: string,
  merged: DryMerge,
  labels: Record<string, string>,
): Promise<string> {
  const { cwd, scratch } = bench;
  const marked: string[] = [];
  for (const path of merged.conflicts.filter((each) => each !== '.')) {
    const listed = await git(
      cwd,
      ['--literal-pathspecs', 'ls-tree', '--full-tree', merged.tree, '--', path],
      { env: scratch.env },
    );
    const [mode = '', , id = ''] = listed.split(/\s/);
    const isFile = mode.startsWith('100');
    const text = isFile ? (await tryGit(cwd, ['cat-file', 'blob', id], { env: scratch.env })).stdout : '';
    const named = text.replace(/^(<{7,} |>{7,} )(\w+)/gm, (all, marker, commit) =>
      labels[commit] ? marker + labels[commit] : all,
    );
    const input = named === text ? WHOLE_CONFLICT + (text.includes('\0') ? '' : text) : named;
    const blob = await git(cwd, ['hash-object', '-w', '--no-filters', '--stdin'], {
      env: scratch.env,
      input,
    });
    // A folder may stand where one side had the file.
    if (mode !== '040000') marked.push(indexEntryOf({ path, mode: isFile ? mode : '100644', id: blob }));
  }
  if (marked.length === 0) return settled;
  return withIndex(bench, settled, async (onIndex) => {
    await onIndex(['update-index', '-z', '--index-info'], { input: asEntries(marked) });
    return onIndex(['write-tree']);
  });
}

/** A merge's tree, with each file in conflict as `side` has it. */
export async function settleAs(
  bench: Workbench,
  { tree, conflicts }: DryMerge,
  side: string,
): Promise<string> {
  // git moves a file out of a folder's way by adding the commit to its name.
  const isInConflict = (path: string) =>
    conflicts.some((conflict) => `${path.replace(/~[0-9a-f]{40,}$/, '')}/`.startsWith(`${conflict}/`));
  return conflicts.length > 0 ? withFilesOf(bench, tree, side, isInConflict) : tree;
}
