import { existsSync, readdirSync, rmdirSync, unlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Failure } from '../../errors.ts';
import { headsRef, resolveCommit } from '../../git/branches.ts';
import { asEntries, entries, git, tryGit, WITHOUT_HOOKS } from '../../git/run.ts';
import { copyObjects } from '../../git/side-store.ts';
import { ignoredAmong } from '../../git/status.ts';
import { NO_FILE, SUBMODULE, type TreeChange, type Workbench, withIndex } from '../../git/trees.ts';
import { gitFolderOf, listWorktrees, operationOn } from '../../git/worktrees.ts';
import { lastingTips } from '../fork.ts';
import type { Task } from '../record.ts';
import { objectsOf } from './places.ts';
import { type SavedFile, type Snapshot, statsOf, writeSavedFile } from './snapshot.ts';
import { objectsIn } from './timeline.ts';

// The writing half of a rewind. All that it overwrites has been saved.

/** Gives the repository the commits and staged files that `git gc` may have taken, and fails if any is lost. */
export async function bringObjectsBack(task: Task, target: Snapshot): Promise<void> {
  const { repository, directory, name } = task;
  const objects = { wanted: objectsIn(target), except: await lastingTips(task) };
  const args = ['rev-list', '--quiet', '--objects', '--stdin', '--not', ...objects.except];
  const isWhole = async () =>
    (await tryGit(directory, args, { input: `${objects.wanted.join('\n')}\n` })).code === 0;
  if (await isWhole()) return;
  if (existsSync(objectsOf(task)))
    await copyObjects(repository, objects, {
      from: objectsOf(task),
      to: join(repository.commonDir, 'objects'),
    });
  if (await isWhole()) return;
  throw new Failure(`git no longer has the commits that ${name} was built on then.`, {
    code: 'no_checkpoint',
  });
}

/** Refuses what would make a rewind stop halfway. */
export async function requireWritable({ repository, directory, branch, name }: Task): Promise<void> {
  const others = (await listWorktrees(repository)).filter((each) => each.directory !== directory);
  const user = others.find((each) => each.branch === branch) ?? (await operationOn(branch, others));
  if (user) throw new Failure(`${branch}, the branch of ${name}, is in use in ${user.directory}`);
  const gitDir = gitFolderOf(directory) ?? directory;
  const locks = [join(gitDir, 'index'), join(gitDir, 'HEAD'), join(repository.commonDir, headsRef(branch))];
  const lock = locks.map((file) => `${file}.lock`).find(existsSync);
  if (lock)
    throw new Failure(`git is at work in ${name}, or was cut off.`, {
      hint: `If it is not running, delete ${lock}`,
    });
}

/** Only the task's own branch is ever moved. If another was checked out and has moved on, HEAD is detached. */
export async function restoreCommits(task: Task, target: Snapshot, now: Snapshot): Promise<void> {
  const { directory, repository, branch } = task;
  const run = (...args: string[]) => git(directory, [...WITHOUT_HOOKS, ...args]);
  const reason = ['-m', 'ad rewind'];
  if (target.tip && target.tip !== now.tip)
    await run('update-ref', ...reason, headsRef(branch), target.tip, now.tip ?? '');
  const isTaken = (await listWorktrees(repository)).some(
    (each) => each.branch === target.branch && each.directory !== directory,
  );
  const shown = target.branch && !isTaken ? headsRef(target.branch) : undefined;
  if (!shown || (await resolveCommit(directory, shown)) !== target.head)
    await run('update-ref', ...reason, '--no-deref', 'HEAD', target.head);
  else if (target.branch !== now.branch) await run('symbolic-ref', ...reason, 'HEAD', shown);
}

/** `git status` says nothing of these, so no checkpoint has them. `flag` is what made it so. */
export async function overlookedFiles(directory: string): Promise<{ path: string; flag: string }[]> {
  return entries(await git(directory, ['ls-files', '-z', '-v']))
    .filter((entry) => /^[a-zS] /.test(entry) && statsOf(directory, entry.slice(2)))
    .map((entry) => ({
      path: entry.slice(2),
      flag: /^s/i.test(entry) ? '--skip-worktree' : '--assume-unchanged',
    }));
}

export async function restoreIndex({ directory }: Task, { head, staged, intended }: Snapshot): Promise<void> {
  const run = (args: string[], list: string[] = []) =>
    git(directory, [...WITHOUT_HOOKS, '--literal-pathspecs', ...args], { input: asEntries(list) });
  const overlooked = await overlookedFiles(directory);
  await run(['read-tree', '--reset', '-i', '--no-recurse-submodules', head]);
  if (staged.length > 0) await run(['update-index', '-z', '--index-info'], staged);
  // An entry that is replaced loses its flag. One that has gone can take none.
  const flagged = new Set((await overlookedFiles(directory)).map(({ path }) => path));
  for (const { path, flag } of overlooked)
    if (!flagged.has(path)) await tryGit(directory, [...WITHOUT_HOOKS, 'update-index', flag, '--', path]);
  const present = intended.filter((path) => statsOf(directory, path));
  if (present.length > 0)
    await run(
      ['add', '--force', '--intent-to-add', '--pathspec-from-file=-', '--pathspec-file-nul'],
      present,
    );
  await tryGit(directory, [...WITHOUT_HOOKS, 'update-index', '-q', '--refresh']);
}

/** `changes` lead to `tree`. A file among `copies` is written from its copy, and any other through git's filters. Returns the paths that it has left. */
export async function restoreFiles(
  bench: Workbench,
  task: Task,
  { tree, changes, copies }: { tree: string; changes: TreeChange[]; copies: Map<string, SavedFile> },
): Promise<string[]> {
  const { directory } = task;
  const done = new Set<string>();
  const apply = async (some: TreeChange[]) => {
    const deleted = some.filter(({ to }) => to.mode === NO_FILE).map(({ to }) => to.path);
    const ignored = await ignoredAmong(directory, deleted);
    for (const path of deleted) if (!ignored.has(path)) erase(directory, path);
    const written = some
      .filter(({ to }) => to.mode !== NO_FILE && makeRoom(directory, to.path))
      .map(({ to }) => to.path);
    for (const copy of written.flatMap((path) => copies.get(path) ?? []))
      await writeSavedFile(task, copy, directory);
    for (const path of [...deleted.filter((each) => !ignored.has(each)), ...written]) done.add(path);
    const rest = written.filter((path) => !copies.has(path));
    if (rest.length > 0)
      await withIndex(bench, tree, (_, folder) =>
        // With the repository's own settings, since Git LFS must find its files.
        git(directory, ['checkout-index', '-z', '--stdin'], {
          env: { ...bench.scratch.env, GIT_INDEX_FILE: join(folder, 'index') },
          input: asEntries(rest),
        }),
      );
  };
  const files = changes.filter(({ from, to }) => from.mode !== SUBMODULE && to.mode !== SUBMODULE);
  // A file that was ignored then is in no checkpoint, and so is not the turn's to take away.
  const isRules = ({ to }: TreeChange) => basename(to.path) === '.gitignore';
  await apply(files.filter((change) => isRules(change) && change.to.mode !== NO_FILE));
  await apply(files.filter((change) => isRules(change) && change.to.mode === NO_FILE));
  await apply(files.filter((change) => !isRules(change)));
  return changes.map(({ to }) => to.path).filter((path) => !done.has(path));
}

function erase(directory: string, path: string): void {
  const stats = statsOf(directory, path);
  if (!stats || stats.isDirectory()) return;
  unlinkSync(join(directory, path));
  for (let folder = dirname(path); folder !== '.' && isEmpty(directory, folder); folder = dirname(folder))
    rmdirSync(join(directory, folder));
}

const isEmpty = (directory: string, folder: string): boolean =>
  readdirSync(join(directory, folder)).length === 0;

/** False if something is in the way that no checkpoint has, such as a folder of ignored files. */
function makeRoom(directory: string, path: string): boolean {
  for (let folder = dirname(path); folder !== '.'; folder = dirname(folder))
    if (statsOf(directory, folder)?.isDirectory() === false) return false;
  const stats = statsOf(directory, path);
  if (stats?.isDirectory() && !isEmpty(directory, path)) return false;
  if (stats) (stats.isDirectory() ? rmdirSync : unlinkSync)(join(directory, path));
  return true;
}
