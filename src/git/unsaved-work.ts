import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../host/files.ts';
import { askGit, entries, git } from './run.ts';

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
  ...['MERGE_HEAD', 'MERGE_AUTOSTASH'],
  ...['rebase-merge', 'rebase-apply'].flatMap((folder) =>
    ['orig-head', 'onto', 'autostash'].map((name) => `${folder}/${name}`),
  ),
];
const OPERATION_REFS = ['CHERRY_PICK_HEAD', 'REVERT_HEAD', 'ORIG_HEAD', 'MERGE_AUTOSTASH'];

/** The commits that only a worktree's own git folder may name: in its reflog, its own refs, or a stopped operation. */
export async function commitsInPlay(directory: string, gitDir: string): Promise<string[]> {
  const named = OPERATION_FILES.flatMap((file) => readText(join(gitDir, file))?.match(/^\w+/gm) ?? []);
  const own = ['--glob=refs/bisect', '--glob=refs/worktree', '--glob=refs/rewritten'];
  const found = await Promise.all([
    git(directory, ['rev-list', '--no-walk', '--ignore-missing', ...own, ...OPERATION_REFS, ...named, '--']),
    askGit(directory, ['rev-list', '--walk-reflogs', '--max-count=1000', 'HEAD', '--']),
  ]);
  return found.flatMap((list) => list?.match(/\w+/g) ?? []);
}
