import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { gitFoldersOf } from '../../checkouts/erase.ts';
import { innerWorktrees } from '../../checkouts/nested.ts';
import { submoduleGitFolders } from '../../checkouts/reattach.ts';
import { Failure } from '../../errors.ts';
import { commitsBetween } from '../../git/branches.ts';
import { entries, git, tryGit } from '../../git/run.ts';
import { abridge } from '../../text/plain.ts';
import { shellWord } from '../../text/shell.ts';
import type { Task } from '../record.ts';
import {
  baseTips,
  hasLandedOnAny,
  uncommittedWork,
  type WorktreeState,
  worktreeStateOf,
} from '../worktree-state.ts';

const UNPUSHED = ['rev-list', '-1', '--all', '--not', '--remotes', '--tags'];

/** Commits that nothing would reach once the task is gone. */
async function unmergedWork(task: Task, worktreeState: WorktreeState): Promise<string[]> {
  const cwd = task.repository.commonDir;
  const bases = await baseTips(task);
  const doomed = [task.owns_branch && worktreeState.tip, !worktreeState.checkedOut && worktreeState.head];
  const lines = new Set<string>();
  for (const tip of new Set(doomed)) {
    if (!tip || (await hasLandedOnAny(task, tip, bases))) continue;
    const commits = bases[0] ? await commitsBetween(cwd, bases[0], tip) : [];
    for (const { hash, subject } of commits) lines.add(`${hash.slice(0, 7)} ${subject}`);
    if (commits.length === 0) lines.add(`${tip.slice(0, 7)}, which ${task.base} does not have`);
  }
  return abridge([...lines]);
}

/** Their branches stay, so only what is on none is at stake. */
async function innerWork(task: Task): Promise<string[]> {
  const lines: string[] = [];
  for (const { directory } of innerWorktrees(task.repository, task.directory)) {
    if (!existsSync(join(directory, '.git'))) continue;
    const loose = await tryGit(directory, [
      'rev-list',
      '-1',
      'HEAD',
      '--not',
      '--branches',
      '--remotes',
      '--tags',
    ]);
    if (loose.stdout !== '' || (await uncommittedWork(directory)).length > 0)
      lines.push(`a worktree with work of its own: ${relative(task.directory, directory)}`);
  }
  return lines;
}

/** The submodules with commits of their own. Their git folders have those, whether or not their files are there. */
async function unpushedSubmodules({ repository, directory }: Task): Promise<string[]> {
  const paths: string[] = [];
  for (const gitDir of gitFoldersOf(repository, directory)) {
    for (const module of submoduleGitFolders(gitDir)) {
      const args = ['--git-dir', join(gitDir, module), '--work-tree=/', ...UNPUSHED];
      if ((await tryGit('/', args)).stdout !== '') paths.push(module.replace(/(^|\/)modules\//g, '$1'));
    }
  }
  return paths;
}

/** Submodules and other repositories inside the worktree, unless they are ignored. */
async function nestedRepositories(directory: string): Promise<{ path: string; hasOwnWork: boolean }[]> {
  const [tracked, untracked] = await Promise.all([
    git(directory, ['ls-files', '-z', '--stage']),
    git(directory, ['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  const paths = [
    ...entries(tracked).flatMap((entry) => /^160000 .*?\t(.*)/s.exec(entry)?.[1] ?? []),
    ...entries(untracked).filter((path) => path.endsWith('/')),
  ].filter((path) => existsSync(join(directory, path, '.git')));
  return Promise.all(
    paths.map(async (path) => {
      const nested = join(directory, path);
      const unpushed = await tryGit(nested, UNPUSHED);
      const hasOwnWork = unpushed.stdout !== '' || (await uncommittedWork(nested)).length > 0;
      return {
        path,
        hasOwnWork: hasOwnWork || (await nestedRepositories(nested)).some((each) => each.hasOwnWork),
      };
    }),
  );
}

/** The work in other repositories and worktrees inside the task's own, as lines for the user. */
export async function nestedWork(task: Task, isPresent: boolean): Promise<string[]> {
  const [repositories, submodules, inner] = await Promise.all([
    isPresent ? nestedRepositories(task.directory) : [],
    unpushedSubmodules(task),
    isPresent ? innerWork(task) : [],
  ]);
  const withWork = repositories.filter(({ hasOwnWork }) => hasOwnWork).map(({ path }) => path);
  return [
    ...inner,
    ...[...new Set([...withWork, ...submodules])].map((path) => `a repository with work of its own: ${path}`),
  ];
}

export interface Removable {
  worktreeState: WorktreeState;
  /** The base has all of it. */
  isSafe: boolean;
}

/** Refuses if removing the task would lose work. Commits that an `earlier` look found on the base need no new proof. */
export async function requireRemovable(
  task: Task,
  { force }: { force?: boolean },
  earlier?: Removable,
): Promise<Removable> {
  const { name, directory } = task;
  const worktreeState = await worktreeStateOf(task);
  if (worktreeState.locked) {
    throw new Failure(`The worktree of ${name} is locked.`, {
      hint: `To unlock it: git worktree unlock ${shellWord(directory)}`,
    });
  }
  // In a bare layout the base's worktree stands for the primary checkout.
  if (task.repository.bare && worktreeState.present && worktreeState.checkedOut === task.base) {
    throw new Failure(`${directory} has the base ${task.base} checked out.`, {
      hint: 'Switch to another branch there, then try again.',
    });
  }
  const isProved = earlier?.isSafe && isDeepStrictEqual(earlier.worktreeState, worktreeState);
  const [nested, uncommitted, unmerged] = await Promise.all([
    nestedWork(task, worktreeState.present),
    worktreeState.present ? uncommittedWork(directory) : [],
    isProved ? [] : unmergedWork(task, worktreeState),
  ]);
  const details = [
    ...uncommitted.map((line) => `uncommitted: ${line}`),
    ...unmerged.map((line) => `unmerged: ${line}`),
    ...nested,
  ];
  if (force || details.length === 0) return { worktreeState, isSafe: details.length === 0 };
  // Its host would list those, but is not asked once the removal is refused here.
  if (task.on_host?.dirty) details.unshift(`uncommitted: files on ${task.host}`);
  throw new Failure(`Removing ${name} would lose work:`, {
    code: 'would_lose_work',
    details,
    hint: `Land it with "ad merge ${name}", or save it for "ad undo" and go ahead with: ad rm --force ${name}`,
  });
}
