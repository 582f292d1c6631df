import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../errors.ts';
import { lastCommitMadeOn } from '../git/authored.ts';
import { forkPoint, headsRef, isAncestor, resolveCommit } from '../git/branches.ts';
import { hasLanded } from '../git/landed.ts';
import { git } from '../git/run.ts';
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
  const [[, ...linked], tip] = await Promise.all([
    listWorktrees(repository),
    resolveCommit(repository.commonDir, headsRef(branch)),
  ]);
  const worktree = linked.find((each) => each.directory === directory);
  return {
    present: worktree !== undefined && existsSync(join(directory, '.git')),
    locked: worktree?.locked ?? false,
    // A branch with no commit is listed as all zeros.
    head: /[^0]/.test(worktree?.head ?? '') ? worktree?.head : undefined,
    checkedOut: worktree?.branch,
    tip,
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

export async function offItsBranch(task: Task, checkedOut: string | undefined): Promise<Failure> {
  const { name, branch, directory } = task;
  const { head, tip } = await worktreeStateOf(task);
  // Moving the branch to what is there would drop the commits that only the branch has.
  const hint =
    head && tip && !(await isAncestor(directory, tip, head))
      ? `To go back, run in ${directory}: git switch ${branch}\nTo take in what is there, then: git merge ${head.slice(0, 12)}`
      : `To go on with what is there, run in ${directory}: git switch -C ${branch}`;
  return new Failure(`The worktree of ${name} is on ${checkedOut ?? 'no branch'}, not on ${branch}.`, {
    code: 'off_branch',
    hint,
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

/** A commit of a merged pull request has landed even where a later one, such as a reviewer's, has changed its lines. */
export async function hasLandedOnAny(
  { repository, landed, merged_head }: Task,
  commit: string,
  bases: string[],
): Promise<boolean> {
  const cwd = repository.commonDir;
  const isInMerged = merged_head && merged_head !== commit && (await isAncestor(cwd, commit, merged_head));
  for (const base of new Set(bases))
    for (const work of isInMerged ? [commit, merged_head] : [commit])
      if (await hasLanded(cwd, work, base, landed)) return true;
  return false;
}

/** Whether a task has commits of its own, and its base or the base's upstream holds them. */
export async function hasLandedWork(task: Task): Promise<boolean> {
  const cwd = task.repository.commonDir;
  if (!existsSync(cwd)) throw new Failure('Its repository is gone.');
  const [tip, bases] = await Promise.all([resolveCommit(cwd, headsRef(task.branch)), baseTips(task)]);
  const isHeld = (commit: string) => hasLandedOnAny(task, commit, bases);
  if (!tip || !(await isHeld(tip))) return false;
  // What the base had before it was rebased is no more the task's own than what it has now.
  const refs = [headsRef(task.base), `${task.base}@{upstream}`];
  const forks = (await Promise.all(refs.map((ref) => forkPoint(cwd, ref, tip)))).flatMap(
    (fork) => fork ?? [],
  );
  if (await git(cwd, ['rev-list', '-1', '--no-merges', tip, '--not', ...bases, ...forks])) return true;
  // From here the graph looks the same whether the base caught up with the task or the task with the base.
  if (task.landed || task.pull_request?.state === 'merged') return true;
  const own = await lastCommitMadeOn(cwd, task.branch);
  return own !== undefined && isHeld(own);
}
