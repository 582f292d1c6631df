import { Failure } from '../../errors.ts';
import { headsRef, isAncestor, isValidBranchName, resolveCommit } from '../../git/branches.ts';
import { fetchTip, type RemoteBranch, remoteUrls } from '../../git/remotes.ts';
import type { Repository } from '../../git/repository.ts';
import { listWorktrees } from '../../git/worktrees.ts';
import { viewPullRequest } from '../../github/calls.ts';
import { pullRequestSchema } from '../../github/pull-request.ts';
import type { Warn } from '../../store/read.ts';
import { oneLine } from '../../text/plain.ts';
import { baseRemoteOf } from '../pull-requests/known.ts';
import type { Task } from '../record.ts';

/** Work that exists already, and that a task is to take up. */
export interface Existing {
  /** How such a task differs from a fresh one. */
  fields: Pick<Task, 'branch'> & Partial<Pick<Task, 'base' | 'pull_request' | 'fork'>>;
  /** What names the task if the user does not. */
  subject: string;
  /** How to make the local branch, if there is none yet. */
  start?: { commit: string; upstream: RemoteBranch };
}

/** A local branch, or a remote's, named with or without the remote. */
export async function existingBranch(
  { root: cwd }: Repository,
  wanted: string,
  note: Warn,
): Promise<Existing> {
  const missing = new Failure(`There is no branch "${oneLine(wanted)}", here or on a remote.`, {
    hint: 'See the branches with: git branch --all',
  });
  if (!(await isValidBranchName(cwd, wanted))) throw missing;
  if (await resolveCommit(cwd, headsRef(wanted)))
    return { fields: { branch: wanted }, subject: subjectOf(wanted) };
  const remotes = [...(await remoteUrls(cwd)).keys()].sort(
    (a, b) => Number(b === 'origin') - Number(a === 'origin'),
  );
  const named = remotes.find((remote) => wanted.startsWith(`${remote}/`));
  const branch = named ? wanted.slice(named.length + 1) : wanted;
  for (const remote of named ? [named] : remotes) {
    const commit = await fetchTip(cwd, remote, headsRef(branch)).catch(async (error) => {
      const fetched = await resolveCommit(cwd, `refs/remotes/${remote}/${branch}`);
      if (!fetched) throw error;
      note(`${remote} cannot be reached, so ${branch} is as it was last fetched.`);
      return fetched;
    });
    if (commit) return takeUp(cwd, { branch }, commit, { remote, branch }, note);
  }
  throw missing;
}

export async function existingPullRequest(
  { root: cwd }: Repository,
  number: number,
  note: Warn,
): Promise<Existing> {
  const found = await viewPullRequest(cwd, String(number));
  const { head, fork, base, state } = found;
  if (state !== 'open') note(`#${number} is ${state}.`);
  const remote = await baseRemoteOf(cwd, found);
  // This ref is there for a fork too, and after the branch has been deleted.
  const commit = await fetchTip(cwd, remote, `refs/pull/${number}/head`);
  if (!commit)
    throw new Failure(`${remote} does not have #${number}.`, { hint: 'Check the remotes: git remote -v' });
  await fetchTip(cwd, remote, headsRef(base));
  const fields = { base, pull_request: pullRequestSchema.parse(found) };
  if (!fork)
    return takeUp(cwd, { ...fields, branch: head.branch }, commit, { remote, branch: head.branch }, note);

  const baseUrl = (await remoteUrls(cwd)).get(remote) ?? '';
  const url = baseUrl.replace(/[^/:]+\/[^/]+\/?$/, () => `${fork.owner}/${fork.name}.git`);
  const upstream = { remote: url, branch: head.branch };
  // A fork's branch may be called `main`, or like any other of ours.
  const taken = await takeUp(
    cwd,
    { ...fields, branch: `pr/${number}`, fork: upstream },
    commit,
    upstream,
    note,
  );
  return { ...taken, subject: `pr-${number}` };
}

async function takeUp(
  cwd: string,
  fields: Existing['fields'],
  commit: string,
  upstream: RemoteBranch,
  note: Warn,
): Promise<Existing> {
  const { branch } = fields;
  if (!(await isValidBranchName(cwd, branch)))
    throw new Failure(`git does not allow a branch called "${oneLine(branch)}".`);
  const local = await resolveCommit(cwd, headsRef(branch));
  if (local && !(await isAncestor(cwd, commit, local)))
    note(
      `The local ${branch} lacks commits that the remote has. To take them in, run in the worktree: git pull`,
    );
  return { fields, subject: subjectOf(branch), start: local ? undefined : { commit, upstream } };
}

function subjectOf(branch: string): string {
  return branch.slice(branch.indexOf('/') + 1);
}

/** Refuses a branch that is the base, another task's, or checked out. */
export async function requireIdleBranch({ repository, branch, base }: Task, tasks: Task[]): Promise<void> {
  if (branch === base)
    throw new Failure(`${branch} is the base, on which tasks land.`, {
      hint: `Start from it with: ad new <name> --base ${base}`,
    });
  const owner = tasks.find(
    (task) => task.branch === branch && task.repository.commonDir === repository.commonDir,
  );
  if (owner)
    throw new Failure(`${branch} belongs to the task ${owner.name}.`, {
      hint: `Go to it with: ad open ${owner.name}`,
    });
  const holder = (await listWorktrees(repository)).find((worktree) => worktree.branch === branch);
  if (holder)
    throw new Failure(`${branch} is checked out in ${holder.directory}.`, {
      hint: 'Switch to another branch there, then try again.',
    });
}
