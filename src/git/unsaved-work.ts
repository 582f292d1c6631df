import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../host/files.ts';
import { resolveCommit } from './branches.ts';
import { askGit, entries, git } from './run.ts';
import { readStatus } from './status.ts';

/** Paths at which a fresh checkout of HEAD might not give the bytes that are there now. */
export async function pathsUnlikeHead(directory: string): Promise<string[]> {
  const [status, listing] = await Promise.all([
    readStatus(directory, { submodules: false }),
    git(directory, ['ls-files', '-z', '-v', '--eol']),
  ]);
  // git does not report a change of line ends that it would undo, nor any to a file that it was told to overlook.
  const unreported = entries(listing).flatMap((entry) => {
    const [, mark, staged, present, path] = /^(\S) i\/(\S*) +w\/(\S*) .*?\t(.*)$/s.exec(entry) ?? [];
    return path && (/[a-zS]/.test(mark ?? '') || (present && staged !== present)) ? path : [];
  });
  return [...new Set([...status.changes.map(({ path }) => path), ...unreported])];
}

/** A tree that reaches every blob in the index, even while it holds conflicts. */
export async function treeOfIndex(directory: string, gitDir: string): Promise<string> {
  const tree = await askGit(directory, ['write-tree']);
  if (tree) return tree;
  const staged = entries(await git(directory, ['ls-files', '-z', '--stage']));
  const input = staged.map((entry) => `${entry.replace(/ (\d)\t/, ' 0\t$1/')}\0`).join('');
  const env = { GIT_INDEX_FILE: join(gitDir, `ad-stages-${process.pid}`) };
  try {
    await git(directory, ['update-index', '-z', '--index-info'], { env, input });
    return await git(directory, ['write-tree'], { env });
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

const OPERATION_FILES = [
  ...['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'ORIG_HEAD'],
  ...['rebase-merge', 'rebase-apply'].flatMap((folder) =>
    ['orig-head', 'onto', 'autostash'].map((name) => `${folder}/${name}`),
  ),
];

/** The commits that a merge or rebase in progress would need to go on. */
export async function commitsInPlay(cwd: string, gitDir: string): Promise<string[]> {
  const named = OPERATION_FILES.flatMap((file) => readText(join(gitDir, file))?.match(/^\w+/gm) ?? []);
  return (await Promise.all([...new Set(named)].map((name) => resolveCommit(cwd, name)))).filter(
    (commit) => commit !== undefined,
  );
}
