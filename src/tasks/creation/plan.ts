import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { worktreesFolder } from '../../checkouts/places.ts';
import type { Kind } from '../../config/kinds.ts';
import type { Project } from '../../config/load.ts';
import { Failure } from '../../errors.ts';
import {
  commitsBehindUpstream,
  headsRef,
  isValidBranchName,
  localBranches,
  resolveCommit,
  settleDefaultBranch,
} from '../../git/branches.ts';
import type { Repository } from '../../git/repository.ts';
import { currentDirectory } from '../../host/caller.ts';
import type { Warn } from '../../store/read.ts';
import { count } from '../../text/plain.ts';
import { loadQueued } from '../queue/record.ts';
import { loadTasks, type Task } from '../record.ts';

const FIRST_PORT = 20_000;
const PORTS_PER_TASK = 10;

export interface Base {
  /** The local branch that the task will land on. */
  branch: string;
  /** The commit that it starts from. */
  commit: string;
  /** That branch is another task's, which this one follows when it lands. */
  isStacked?: boolean;
}

export async function requireBase(project: Project, wanted: string | undefined, note: Warn): Promise<Base> {
  const { repository, settings, defaultBranch } = project;
  const cwd = repository.commonDir;
  const branches = await localBranches(cwd);
  if (branches.length === 0) {
    throw new Failure(`${repository.name} has no commits yet, so there is nothing to branch from.`, {
      hint: 'Make the first one: git commit --allow-empty -m "chore: start"',
    });
  }
  const tasks = wanted ? loadTasks(() => {}).filter((task) => task.repository.commonDir === cwd) : [];
  const parent = tasks.find(({ name, branch, owns_branch }) =>
    branches.includes(wanted ?? '') ? branch === wanted && owns_branch : name === wanted,
  );
  if (parent?.host)
    throw new Failure(`${parent.name} runs on ${parent.host}, so no task can be stacked on it.`, {
      hint: `To start from its work once that has landed: --after ${parent.name}`,
    });
  const start =
    parent?.branch ??
    wanted ??
    settings.worktrees?.base ??
    defaultBranch ??
    (await settleDefaultBranch(repository));
  const hint = 'Name a branch or a task with: --base <name>';
  if (!start)
    throw new Failure(`It is not clear which branch of ${repository.name} is the default.`, { hint });
  const isLocal = branches.includes(start);
  const [commit, behind] = await Promise.all([
    resolveCommit(isLocal ? cwd : currentDirectory(), isLocal ? headsRef(start) : start),
    isLocal ? commitsBehindUpstream(cwd, start) : 0,
  ]);
  if (!commit && loadQueued(() => {}).some(({ task }) => task.name === start))
    throw new Failure(`${start} is queued, and has no branch yet.`, {
      hint: `To start from its work once that has landed: --after ${start}`,
    });
  if (!commit) throw new Failure(`The base "${start}" does not exist.`, { hint });

  if (isLocal) {
    if (behind > 0) note(`${start} is ${count(behind, 'commit')} behind its upstream.`);
    return { branch: start, commit, isStacked: parent !== undefined };
  }
  const namesake = start.replace(/^[^/]+\//, '');
  const branch = branches.includes(namesake) ? namesake : await settleDefaultBranch(repository);
  if (!branch) throw new Failure(`"${start}" is no local branch that the task could land on.`, { hint });
  note(`The task starts from ${start} and will land on ${branch}.`);
  return { branch, commit };
}

export function draftTask(project: Project, kind: Kind, name: string, agent: string, base: Base): Task {
  return {
    schema_version: 1,
    id: randomUUID(),
    name,
    kind: kind.name,
    agent,
    repository: project.repository,
    directory: join(worktreesFolder(project), name),
    branch: kind.prefix + name,
    owns_branch: true,
    base: base.branch,
    stacked_at: base.isStacked ? base.commit : undefined,
    port: FIRST_PORT,
    tmux_socket: null,
    created_at: new Date().toISOString(),
  };
}

/** A task that has been renamed keeps the folder of its old name. */
export function freeFolder({ directory, repository }: Task, tasks: Task[]): string {
  const own = tasks.filter((task) => task.repository.commonDir === repository.commonDir);
  return firstFree(directory, (folder) => own.some((task) => task.directory === folder));
}

/** What it returns gives a name, or the first like it, that it has not given before and that tasks can have with each of `endings`. */
export async function namer(project: Project, kind: Kind, endings = ['']): Promise<(name: string) => string> {
  const { commonDir } = project.repository;
  const branches = new Set(await localBranches(commonDir));
  const tasks = [...loadTasks(() => {}), ...loadQueued(() => {}).map(({ task }) => task)];
  const taken = new Set(
    tasks.filter(({ repository }) => repository.commonDir === commonDir).map(({ name }) => name),
  );
  const isTaken = (name: string) =>
    taken.has(name) || branches.has(kind.prefix + name) || existsSync(join(worktreesFolder(project), name));
  return (wanted) => {
    const name = firstFree(wanted, (each) => endings.some((ending) => isTaken(each + ending)));
    for (const ending of endings) taken.add(name + ending);
    return name;
  };
}

function firstFree(name: string, isTaken: (name: string) => boolean): string {
  let free = name;
  for (let number = 2; isTaken(free); number++) free = `${name}-${number}`;
  return free;
}

export function freePort(tasks: Task[]): number {
  const taken = new Set(tasks.map((task) => task.port));
  let port = FIRST_PORT;
  while (taken.has(port)) port += PORTS_PER_TASK;
  return port;
}

/** A queued task has its name already. */
export function requireUnusedName(
  { id, name, repository }: Task,
  tasks: Task[],
  queued = loadQueued(() => {}),
): void {
  const others = [...tasks, ...queued.map(({ task }) => task).filter((task) => task.id !== id)];
  if (others.some((other) => other.name === name && other.repository.commonDir === repository.commonDir)) {
    throw new Failure(`There is already a task called ${name} in ${repository.name}.`, {
      code: 'exists',
      hint: `Choose another name, or go to it with: ad open ${name}`,
    });
  }
}

export function requireFreeName(task: Task, tasks: Task[]): void {
  const { directory } = task;
  requireUnusedName(task, tasks);
  // Another repository of the same name may be about to make it.
  if (
    lstatSync(directory, { throwIfNoEntry: false }) ||
    tasks.some((other) => other.directory === directory)
  ) {
    throw new Failure(`${directory} already exists.`, {
      hint: 'Choose another name, or move that folder away.',
    });
  }
}

export async function requireFreeBranch(repository: Repository, branch: string): Promise<void> {
  const cwd = repository.commonDir;
  const [valid, branches] = await Promise.all([isValidBranchName(cwd, branch), localBranches(cwd)]);
  if (!valid)
    throw new Failure(`git does not allow a branch called "${branch}".`, {
      hint: "Check the kind's prefix.",
    });
  // Branches are files, so `a` and `a/b` cannot both exist.
  const clash = branches.find(
    (other) => `${other}/`.startsWith(`${branch}/`) || branch.startsWith(`${other}/`),
  );
  if (!clash) return;
  const message =
    clash === branch
      ? `The branch ${branch} already exists.`
      : `The branch ${clash} is in the way of ${branch}.`;
  throw new Failure(message, {
    hint: `Choose another name, take that branch up with --branch ${clash}, or rename it: git branch -m ${clash} <new name>`,
  });
}
