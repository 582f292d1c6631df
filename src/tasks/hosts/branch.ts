import * as z from 'zod/mini';
import { Failure } from '../../errors.ts';
import { headsRef, isAncestor, resolveCommit } from '../../git/branches.ts';
import { git, tryGit, WITHOUT_HOOKS } from '../../git/run.ts';
import { callOn } from '../../hosts/call.ts';
import { exchange } from '../../hosts/git.ts';
import { requireHost } from '../../hosts/host.ts';
import { commitId } from '../../hosts/standing.ts';
import { withLock } from '../../store/lock.ts';
import type { Warn } from '../../store/read.ts';
import { type RemoteTask, reloadTask, type Task } from '../record.ts';
import { updateTask } from '../update.ts';
import { mirrorOf, supply, transitRef } from './supply.ts';

// A remote task's branch is worked on at its host. The branch of the same name here follows it, and is what lands.

/** Brings one of the mirror's refs here, and returns its commit. */
async function fetchFrom(task: RemoteTask, ref: string): Promise<string> {
  const cwd = task.repository.commonDir;
  await exchange(requireHost(task.host), cwd, mirrorOf(task), 'fetch', [`${ref}:${transitRef(task)}`]);
  return git(cwd, ['rev-parse', '--verify', `${transitRef(task)}^{commit}`]);
}

export async function dropTransit(task: Task): Promise<void> {
  await tryGit(task.repository.commonDir, [...WITHOUT_HOOKS, 'update-ref', '-d', transitRef(task)]);
}

/** Makes the branch here what it is on the host, and returns its tip. */
export function fetchBranch(task: RemoteTask): Promise<string> {
  return withLock(`fetch-${task.id}`, async () => {
    const tip = await fetchFrom(task, headsRef(task.branch));
    const now = reloadTask(task);
    if (now?.host === task.host) await follow(now, tip).finally(() => dropTransit(task));
    else await dropTransit(task);
    return tip;
  });
}

/** Brings here what the host has packed. git keeps a commit that no ref holds for far longer than a move takes. */
export function fetchPacked(task: RemoteTask, commit: string): Promise<void> {
  return withLock(`fetch-${task.id}`, async () => {
    if ((await fetchFrom(task, transitRef(task))) !== commit)
      throw new Failure(`${task.name} has changed meanwhile.`, { code: 'busy' });
  });
}

/** Never over a commit that was made here. */
export async function follow(task: Task, tip: string): Promise<void> {
  const { repository, branch, name, host, fetched } = task;
  const cwd = repository.commonDir;
  const here = await resolveCommit(cwd, headsRef(branch));
  if (here && here !== fetched && !(await isAncestor(cwd, here, tip)))
    throw new Failure(`${branch} has been changed here, though ${name} is worked on at ${host}.`, {
      hint: `Keep those commits under another name, and ad makes the branch again: git branch -m ${branch} <new name>`,
    });
  const moved =
    here !== tip && (await tryGit(cwd, [...WITHOUT_HOOKS, 'branch', '--force', '--no-track', branch, tip]));
  if (moved && moved.code !== 0)
    throw new Failure(`${branch} cannot follow ${host}.`, {
      details: moved.stderr.trim().split('\n'),
      hint: `Switch that checkout to another branch. To work on it here: ad move ${name} local`,
    });
  await updateTask(task, () => ({ fetched: tip }));
}

/** The host refuses a task that is busy, or has uncommitted work. */
export async function finishedTip(task: RemoteTask): Promise<string> {
  const tip = await callOn(requireHost(task.host), 'finished', { ref: task.id }, commitId);
  const here = await resolveCommit(task.repository.commonDir, headsRef(task.branch));
  if (tip === here) await follow(task, tip);
  else if (tip !== (await fetchBranch(task)))
    throw new Failure(`${task.name} has just got new commits.`, { code: 'busy', hint: 'Try again.' });
  return tip;
}

export async function commitOnHost(task: RemoteTask, message: string): Promise<string | undefined> {
  return callOn(requireHost(task.host), 'commit', { ref: task.id, message }, z.optional(commitId));
}

/** Puts the task's worktree on commits that were rebased here, unless it has left `tip` meanwhile. */
export async function moveBranchOnHost(
  task: RemoteTask,
  tip: string,
  commit: string,
  note: Warn,
): Promise<void> {
  const host = requireHost(task.host);
  await supply(task, host, commit);
  await callOn(host, 'rebased', { ref: task.id, tip, commit }, z.unknown(), { note });
  await fetchBranch(task);
}
