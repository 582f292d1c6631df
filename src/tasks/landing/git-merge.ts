import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../config/load.ts';
import type { Strategy } from '../../config/schema.ts';
import { Failure } from '../../errors.ts';
import { type Commit, commitsBetween, headsRef, isAncestor, resolveCommit } from '../../git/branches.ts';
import { dryMerge } from '../../git/dry-merge.ts';
import { hasLanded } from '../../git/landed.ts';
import { askGit, entries, git, tryGit } from '../../git/run.ts';
import { listWorktrees } from '../../git/worktrees.ts';
import { until } from '../../host/processes.ts';
import type { Session } from '../../sessions/record.ts';
import { abridge } from '../../text/plain.ts';
import { busySession } from '../busy.ts';
import type { Task } from '../record.ts';
import { offItsBranch, requireCommitted, worktreeStateOf } from '../worktree-state.ts';
import { checkOutClean, LANDING, WITHOUT_HOOKS } from './clean-checkout.ts';

// What `git merge` does, taken apart so that the tests can run between making the commit and moving the base.

/** A checkout that is left half moved would look like the user's own edits. */
const UNBROKEN = { ...LANDING, detached: true };
const QUIET_MS = 10_000;

export interface Candidate {
  task: Task;
  tip: string;
  commits: Commit[];
  strategy: Strategy;
}

export async function requireBaseCommit({ repository, base, name }: Task): Promise<string> {
  const commit = await resolveCommit(repository.commonDir, headsRef(base));
  if (commit) return commit;
  throw new Failure(`${base}, the base of ${name}, no longer exists.`, {
    hint: `Make it again: git branch ${base} <commit>`,
  });
}

/** Refuses a task that is not finished, and otherwise says what would land. */
export async function requireCandidate(
  task: Task,
  sessions: Session[],
  strategy: Strategy,
): Promise<Candidate> {
  const { name, branch, base, repository } = task;
  const busy = busySession(task, sessions);
  if (busy) {
    throw new Failure(
      `The agent of ${name} is busy: ${busy.state}${busy.reason ? `, ${busy.reason}` : ''}.`,
      {
        code: 'busy',
        hint: `Let it finish, or look in with: ad open ${name}`,
      },
    );
  }
  const { present, checkedOut, head, tip } = await worktreeStateOf(task);
  if (present) await requireCommitted(task);
  if (!tip || (present && head !== tip)) throw offItsBranch(task, checkedOut);
  const baseCommit = await requireBaseCommit(task);
  const commits = await commitsBetween(repository.commonDir, baseCommit, tip);
  if (commits.length === 0 || (await hasLanded(repository.commonDir, tip, baseCommit))) {
    throw new Failure(`${name} has nothing to land: ${base} has all that ${branch} has.`, {
      code: 'nothing_to_land',
      hint: `Remove it with: ad rm ${name}`,
    });
  }
  return { task, tip, commits, strategy };
}

/** The commit that the base would move to. Touches neither the base nor the task. */
export async function buildResult(project: Project, candidate: Candidate, base: string): Promise<string> {
  const { task, tip, strategy } = candidate;
  const cwd = project.repository.commonDir;
  if (strategy === 'rebase')
    return (await isAncestor(cwd, base, tip)) ? tip : rebase(project, candidate, base);

  const { tree, conflicts } = await dryMerge(cwd, base, tip);
  if (conflicts.length > 0) throw conflict(task, conflicts);
  const squash = strategy === 'squash';
  const signs = (await askGit(cwd, ['config', '--type=bool', 'commit.gpgSign'])) === 'true';
  const args = ['commit-tree', ...(signs ? ['-S'] : []), '-p', base, ...(squash ? [] : ['-p', tip]), tree];
  return git(cwd, args, {
    input: squash ? squashMessage(candidate.commits) : `Merge branch '${task.branch}'\n`,
  });
}

/** The first commit says what the task is about, and the body lists the rest. */
export function squashMessage([first, ...rest]: Commit[]): string {
  const later = rest.map(({ subject }) => `* ${subject}\n`).join('');
  return `${first?.message.trim()}\n${later && `\n${later}`}`;
}

async function rebase(project: Project, { task, tip }: Candidate, base: string): Promise<string> {
  const checkout = await checkOutClean(project, tip);
  const leavingOthersAlone = [
    '-c',
    'rebase.updateRefs=false',
    '-c',
    'rerere.enabled=false',
    ...WITHOUT_HOOKS,
  ];
  const { code, stderr } = await tryGit(
    checkout,
    [...leavingOthersAlone, 'rebase', '--quiet', '--no-autosquash', base],
    LANDING,
  );
  if (code === 0) return git(checkout, ['rev-parse', 'HEAD']);
  const conflicts = entries(await git(checkout, ['diff', '-z', '--name-only', '--diff-filter=U']));
  await tryGit(checkout, [...WITHOUT_HOOKS, 'rebase', '--abort'], LANDING);
  if (conflicts.length > 0) throw conflict(task, conflicts);
  throw new Failure(`git cannot rebase ${task.branch} onto ${task.base}.`, {
    code: 'git_failed',
    fault: 'machine',
    details: stderr.trim().split('\n'),
  });
}

function conflict(task: Task, files: string[]): Failure {
  return new Failure(`${task.name} conflicts with ${task.base} in:`, {
    code: 'conflict',
    fault: 'task',
    details: abridge(files),
    hint: `Resolve that in its worktree, then try again: git rebase ${task.base}`,
  });
}

/** Fast-forwards the task's base from one commit to another. False if it is no longer at the first. */
export async function fastForward(
  { repository, base, name }: Task,
  from: string,
  to: string,
): Promise<boolean> {
  const cwd = repository.commonDir;
  const isUnmoved = async () => (await resolveCommit(cwd, headsRef(base))) === from;
  const checkout = (await listWorktrees(repository)).find(
    ({ branch, directory }) => branch === base && existsSync(directory),
  );
  if (!(await isUnmoved())) return false;
  // Where the base is checked out its files must move too. These flags make git refuse rather than touch an edit.
  const { code, stderr } = checkout
    ? await tryGit(
        checkout.directory,
        ['merge', '--quiet', '--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore', to],
        UNBROKEN,
      )
    : await tryGit(cwd, ['update-ref', '-m', `ad merge ${name}`, headsRef(base), to, from], UNBROKEN);
  if (code === 0) return true;
  // The move may have been made, and only what came after it have failed.
  if ((await resolveCommit(cwd, headsRef(base))) === to) return true;
  if (!(await isUnmoved())) return false;
  throw new Failure(`${base} could not be moved${checkout ? ` in ${checkout.directory}` : ''}.`, {
    code: 'base_not_moved',
    fault: 'machine',
    details: stderr.trim().split('\n'),
    hint: `Put aside what is in the way there, then run again: ad merge ${name}`,
  });
}

/** Waits for a fast-forward that has outlived the command which began it. */
export async function untilQuiet({ repository, base }: Task): Promise<void> {
  const locks = ['index.lock', `${headsRef(base)}.lock`].map((name) => join(repository.commonDir, name));
  await until(() => !locks.some(existsSync), QUIET_MS);
}
