import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../errors.ts';
import { headsRef, resolveCommit } from '../git/branches.ts';
import { hasLanded } from '../git/landed.ts';
import { readStatus } from '../git/status.ts';
import { listWorktrees, operationInProgress } from '../git/worktrees.ts';
import { abridge } from '../text/plain.ts';
import type { Task } from './record.ts';

/** Where a task's worktree and branch stand. Either may have been deleted by hand. */
export interface WorktreeState {
  /** Its folder is there, and git still has it as a worktree. */
  present: boolean;
  locked: boolean;
  head: string | undefined;
  /** The branch that is checked out, which an agent may have changed. */
  checkedOut: string | undefined;
  /** The tip of the task's own branch. */
  tip: string | undefined;
}

export async function worktreeStateOf({ repository, directory, branch }: Task): Promise<WorktreeState> {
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
  const [operation, { lines }] = await Promise.all([operationInProgress(directory), readStatus(directory)]);
  return [...(operation ? [`a ${operation} in progress`] : []), ...abridge(lines)];
}

export async function requireCommitted({ name, directory }: Task): Promise<void> {
  const details = await uncommittedWork(directory);
  if (details.length === 0) return;
  const operation = await operationInProgress(directory);
  throw new Failure(`${name} has uncommitted work:`, {
    code: 'uncommitted',
    details,
    hint: operation
      ? `Run git ${operation} --continue, or git ${operation} --abort, in ${directory}`
      : `Commit or discard it in ${directory}`,
  });
}

export function offItsBranch({ name, branch, directory }: Task, checkedOut: string | undefined): Failure {
  return new Failure(`The worktree of ${name} is on ${checkedOut ?? 'no branch'}, not on ${branch}.`, {
    hint: `To go on with what is there, run in ${directory}: git switch -C ${branch}`,
  });
}

export function worktreeGone({ name, directory }: Task): Failure {
  return new Failure(`The worktree of ${name} is gone: ${directory}`, {
    hint: `Remove the task with: ad rm ${name}`,
  });
}

/** The tips of the task's base and of that branch's upstream, as far as they exist. */
export async function baseTips({ repository, base }: Task): Promise<string[]> {
  const names = [headsRef(base), `${base}@{upstream}`];
  const tips = await Promise.all(names.map((name) => resolveCommit(repository.commonDir, name)));
  return tips.filter((tip) => tip !== undefined);
}

export async function hasLandedOnAny(cwd: string, commit: string, bases: string[]): Promise<boolean> {
  return (await Promise.all(bases.map((base) => hasLanded(cwd, commit, base)))).includes(true);
}
