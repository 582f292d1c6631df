import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../errors.ts';
import { headsRef, resolveCommit } from '../git/branches.ts';
import { hasLanded } from '../git/landed.ts';
import { commitsBetween, uncommittedChanges } from '../git/reads.ts';
import { entries, git, tryGit } from '../git/run.ts';
import { listWorktrees, operationInProgress } from '../git/worktrees.ts';
import { abridge } from '../text/plain.ts';
import { shellWord } from '../text/shell.ts';
import type { Task } from './record.ts';

/** Where a task's worktree and branch stand. Either may have been deleted by hand. */
export interface Standing {
  /** Its folder is there, and git still has it as a worktree. */
  present: boolean;
  locked: boolean;
  head: string | undefined;
  /** The branch that is checked out, which an agent may have changed. */
  checkedOut: string | undefined;
  /** The tip of the task's own branch. */
  tip: string | undefined;
}

export async function standingOf({ repository, directory, branch }: Task): Promise<Standing> {
  // The first is the primary checkout, which is never a task's to remove.
  const [, ...linked] = await listWorktrees(repository);
  const worktree = linked.find((each) => each.directory === directory);
  return {
    present: worktree !== undefined && existsSync(join(directory, '.git')),
    locked: worktree?.locked ?? false,
    head: worktree?.head && (await resolveCommit(repository.commonDir, worktree.head)),
    checkedOut: worktree?.branch,
    tip: await resolveCommit(repository.commonDir, headsRef(branch)),
  };
}

/** What is in the worktree and in no commit, as lines for the user. */
export async function uncommittedWork(directory: string): Promise<string[]> {
  const [operation, changes] = await Promise.all([
    operationInProgress(directory),
    uncommittedChanges(directory),
  ]);
  return [...(operation ? [`a ${operation} in progress`] : []), ...abridge(changes)];
}

/** Commits that nothing would reach once the task is gone. `landed` is a tip known to have just landed. */
export async function unmergedWork(task: Task, standing: Standing, landed?: string): Promise<string[]> {
  const cwd = task.repository.commonDir;
  const names = [headsRef(task.base), `${task.base}@{upstream}`];
  const bases = (await Promise.all(names.map((name) => resolveCommit(cwd, name)))).filter(
    (base) => base !== undefined,
  );
  const doomed = [task.owns_branch && standing.tip, !standing.checkedOut && standing.head];
  const lines = new Set<string>();
  for (const tip of new Set(doomed)) {
    if (!tip || tip === landed) continue;
    if ((await Promise.all(bases.map((base) => hasLanded(cwd, tip, base)))).includes(true)) continue;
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
): Promise<{ standing: Standing; nested: string[] }> {
  const { name, directory } = task;
  const standing = await standingOf(task);
  if (standing.locked) {
    throw new Failure(`The worktree of ${name} is locked.`, {
      hint: `To unlock it: git worktree unlock ${shellWord(directory)}`,
    });
  }
  // In a bare layout the base's worktree stands for the primary checkout.
  if (task.repository.bare && standing.present && standing.checkedOut === task.base) {
    throw new Failure(`${directory} has the base ${task.base} checked out.`, {
      hint: 'Switch to another branch there, then try again.',
    });
  }
  const repositories = standing.present ? await nestedRepositories(directory) : [];
  const nested = repositories.filter(({ hasOwnWork }) => hasOwnWork).map(({ path }) => path);
  if (force) return { standing, nested };
  const details = [
    ...(standing.present ? await uncommittedWork(directory) : []).map((line) => `uncommitted: ${line}`),
    ...(await unmergedWork(task, standing, landed)).map((line) => `unmerged: ${line}`),
    ...nested.map((path) => `a repository with work of its own: ${path}`),
  ];
  if (details.length === 0) return { standing, nested };
  throw new Failure(`Removing ${name} would lose work:`, {
    details,
    hint: `Land it with "ad merge ${name}", or save it for "ad undo" and go ahead with: ad rm --force ${name}`,
  });
}
