import {
  appendFileSync,
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { gitFoldersOf } from '../../checkouts/erase.ts';
import { foreignWorktrees, innerWorktrees } from '../../checkouts/nested.ts';
import { reattachWorktree } from '../../checkouts/reattach.ts';
import { headsRef } from '../../git/branches.ts';
import { readConfig } from '../../git/config.ts';
import { askGit, git, tryGit } from '../../git/run.ts';
import { gitFolderOf } from '../../git/worktrees.ts';
import { namesIn, readText, walk } from '../../host/files.ts';
import { writeAtomically } from '../../store/write.ts';
import type { Task } from '../record.ts';
import { keptBelongings, keptRef, keptWorktree, lockReason } from './removed.ts';

// What a task has in the git folder that all worktrees share. git would prune it, so it is set aside too.

/** A pointer to a large file is shorter than this. */
const LFS_POINTER_BYTES = 1024;

const reflogOf = ({ repository, branch }: Task): string =>
  join(repository.commonDir, 'logs', headsRef(branch));

/** For a worktree that has been moved aside, before its branch is deleted. Safe to repeat. */
export async function setBelongingsAside(task: Task): Promise<void> {
  lockForeignWorktrees(task);
  for (const { directory, gitDir } of innerWorktrees(task.repository, task.directory)) {
    if (existsSync(directory)) continue;
    writeFileSync(join(gitDir, 'ad-inside'), relative(task.directory, directory));
    renameSync(gitDir, withFolder(keptBelongings(task, 'worktrees', basename(gitDir))));
  }
  if (existsSync(reflogOf(task))) copyFileSync(reflogOf(task), withFolder(keptBelongings(task, 'reflog')));
  const prefix = `branch.${task.branch}.`;
  const [settings] = await Promise.all([
    readConfig(task.repository.commonDir, '^branch\\.', '--local'),
    keepLargeFiles(task),
  ]);
  const own = settings
    .filter(([name]) => name.startsWith(prefix) && !name.includes('.', prefix.length))
    .map(([name, value]) => [name.slice(prefix.length), value]);
  if (own.length > 0) writeAtomically(withFolder(keptBelongings(task, 'branch.json')), JSON.stringify(own));
}

/** Their git folders are not ours to move. A lock is git's own way to keep one whose files are away. */
function lockForeignWorktrees(task: Task): void {
  const worktree = keptWorktree(task);
  for (const { gitDir } of worktree ? foreignWorktrees(task.repository, worktree, task.directory) : []) {
    if (existsSync(join(gitDir, 'locked'))) continue;
    appendFileSync(withFolder(keptBelongings(task, 'locks')), `${join(gitDir, 'locked')}\0`);
    writeFileSync(join(gitDir, 'locked'), lockReason(task));
  }
}

/** Of a worktree whose folder was deleted by hand, the commits in its submodules are still there. */
export function setSubmodulesAside(task: Task): void {
  const modules = gitFoldersOf(task.repository, task.directory)
    .map((gitDir) => join(gitDir, 'modules'))
    .find(existsSync);
  if (modules && !existsSync(keptBelongings(task, 'modules')))
    renameSync(modules, withFolder(keptBelongings(task, 'modules')));
}

/** `git lfs prune` spares only what branches and tags reach. Hard links take no room. */
async function keepLargeFiles(task: Task): Promise<void> {
  const cwd = task.repository.commonDir;
  const store = join(cwd, 'lfs', 'objects');
  if (!existsSync(store)) return;
  const small = [`--filter=blob:limit=${LFS_POINTER_BYTES}`, '--filter=object:type=blob'];
  const range = ['--ignore-missing', keptRef(task), '--not', headsRef(task.base), '--'];
  const blobs = await git(cwd, ['rev-list', '--objects', '--no-object-names', ...small, ...range]);
  const contents = await git(cwd, ['cat-file', '--batch'], { input: `${blobs}\n` });
  for (const [, id = ''] of contents.matchAll(/^oid sha256:([0-9a-f]{64})$/gm)) {
    const path = join(id.slice(0, 2), id.slice(2, 4), id);
    linkIfMissing(join(store, path), keptBelongings(task, 'lfs', path));
  }
}

/** `old` is the task as it was removed, with its git folder. Safe to repeat. */
export async function bringBelongingsBack(task: Task, old: Task, oldGitDir: string | null): Promise<void> {
  const { repository } = task;
  walk(keptBelongings(task, 'lfs'), '.', (path, stats) => {
    if (stats.isFile())
      linkIfMissing(keptBelongings(task, 'lfs', path), join(repository.commonDir, 'lfs', 'objects', path));
  });
  const [modules, gitDir] = [keptBelongings(task, 'modules'), gitFolderOf(task.directory)];
  if (gitDir && existsSync(modules) && !existsSync(join(gitDir, 'modules')))
    renameSync(modules, join(gitDir, 'modules'));
  if (task.directory !== old.directory)
    for (const { directory } of foreignWorktrees(repository, task.directory))
      await tryGit(directory, ['worktree', 'repair']);
  for (const name of oldGitDir ? namesIn(keptBelongings(task, 'worktrees')) : []) {
    const kept = keptBelongings(task, 'worktrees', name);
    const path = readText(join(kept, 'ad-inside')) ?? '';
    const before = { directory: join(old.directory, path), gitDir: join(dirname(oldGitDir ?? ''), name) };
    if (path && existsSync(join(task.directory, path, '.git')))
      await reattachWorktree(repository, join(task.directory, path), kept, before);
  }
}

/** For a branch that has just been made again. */
export async function restoreBranchSettings(task: Task): Promise<void> {
  const reflog = keptBelongings(task, 'reflog');
  if (existsSync(reflog) && existsSync(reflogOf(task))) copyFileSync(reflog, reflogOf(task));
  const settings: [string, string][] = JSON.parse(readText(keptBelongings(task, 'branch.json')) ?? '[]');
  for (const [key, value] of settings)
    await askGit(task.repository.commonDir, ['config', '--add', `branch.${task.branch}.${key}`, value]);
}

function linkIfMissing(file: string, link: string): void {
  if (existsSync(file) && !existsSync(link)) linkSync(file, withFolder(link));
}

function withFolder(path: string): string {
  mkdirSync(dirname(path), { recursive: true });
  return path;
}
