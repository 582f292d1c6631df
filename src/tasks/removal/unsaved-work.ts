import { existsSync } from 'node:fs';
import { join } from 'node:path';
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

/** Commits that nothing would reach once the task is gone. `landed` is a tip known to have just landed. */
async function unmergedWork(task: Task, worktreeState: WorktreeState, landed?: string): Promise<string[]> {
  const cwd = task.repository.commonDir;
  const bases = await baseTips(task);
  const doomed = [task.owns_branch && worktreeState.tip, !worktreeState.checkedOut && worktreeState.head];
  const lines = new Set<string>();
  for (const tip of new Set(doomed)) {
    if (!tip || tip === landed) continue;
    if (await hasLandedOnAny(cwd, tip, bases)) continue;
    const commits = bases[0] ? await commitsBetween(cwd, bases[0], tip) : [];
    for (const { hash, subject } of commits) lines.add(`${hash.slice(0, 7)} ${subject}`);
    if (commits.length === 0) lines.add(`${tip.slice(0, 7)}, which ${task.base} does not have`);
  }
  return abridge([...lines]);
}

/** Submodules and other repositories inside the worktree. */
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
      const unpushed = await tryGit(nested, ['rev-list', '-1', '--all', '--not', '--remotes', '--tags']);
      const hasOwnWork = unpushed.stdout !== '' || (await uncommittedWork(nested)).length > 0;
      return {
        path,
        hasOwnWork: hasOwnWork || (await nestedRepositories(nested)).some((each) => each.hasOwnWork),
      };
    }),
  );
}

/** Refuses if removing the task would lose work. Otherwise says where it stands, and which nested repositories to save. */
export async function requireRemovable(
  task: Task,
  { force, landed }: { force?: boolean; landed?: string },
): Promise<{ worktreeState: WorktreeState; nested: string[] }> {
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
  const repositories = worktreeState.present ? await nestedRepositories(directory) : [];
  const nested = repositories.filter(({ hasOwnWork }) => hasOwnWork).map(({ path }) => path);
  if (force) return { worktreeState, nested };
  const details = [
    ...(worktreeState.present ? await uncommittedWork(directory) : []).map((line) => `uncommitted: ${line}`),
    ...(await unmergedWork(task, worktreeState, landed)).map((line) => `unmerged: ${line}`),
    ...nested.map((path) => `a repository with work of its own: ${path}`),
  ];
  if (details.length === 0) return { worktreeState, nested };
  throw new Failure(`Removing ${name} would lose work:`, {
    code: 'would_lose_work',
    details,
    hint: `Land it with "ad merge ${name}", or save it for "ad undo" and go ahead with: ad rm --force ${name}`,
  });
}
