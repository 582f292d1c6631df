import * as z from 'zod/mini';
import { loadBoard } from '../board/load.ts';
import { withMergeLock } from '../checks/clean-checkout.ts';
import { loadProject } from '../config/load.ts';
import { Failure, Misuse } from '../errors.ts';
import { isProtected } from '../gates/protected.ts';
import { findCheckout, type Repository } from '../git/repository.ts';
import { currentDirectory, stopIfCancelled, uninterrupted } from '../host/caller.ts';
import { tellWatcher } from '../sessions/inbox/wake.ts';
import type { Warn } from '../store/read.ts';
import { withBaseOnHost } from '../tasks/hosts/supply.ts';
import { markChildrenIfLanded } from '../tasks/landing/children.ts';
import { fastForward } from '../tasks/landing/fast-forward.ts';
import { childrenToMove, rebaseTask, restackAll } from '../tasks/landing/rebase.ts';
import { requireNothingWithdrawn } from '../tasks/landing/rewritten.ts';
import { destinationOf, parentsFirst, rootOf } from '../tasks/landing/stacks.ts';
import { type Base, diverged, fetchBase, startingPoint, upstreamOf } from '../tasks/landing/upstream.ts';
import { withTask } from '../tasks/lock.ts';
import { step } from '../tasks/progress.ts';
import { catchUpWithGitHub } from '../tasks/pull-requests/merged.ts';
import { loadTasks, reloadTask, type Task } from '../tasks/record.ts';
import { hasLandedWork } from '../tasks/worktree-state.ts';
import { type Context, flagSchema, useCase } from './context.ts';
import { handBackHint, tryHandingBack } from './hand-back.ts';
import { tasksHere, tasksNamed } from './refs.ts';

const input = z.object({ refs: z._default(z.array(z.string()), []), handback: flagSchema });
const error = z.optional(
  z.object({
    ...{ code: z.string(), message: z.string(), fault: z.enum(['task', 'machine', 'user']) },
    ...{ details: z.array(z.string()), hint: z.optional(z.string()) },
  }),
);
const where = { repo: z.string(), base: z.string() };
const ofBase = z.object({ ...where, outcome: z.enum(['moved', 'current', 'no_upstream', 'failed']), error });
const ofTask = z.object({
  ...{ name: z.string(), ...where, outcome: z.enum(['rebased', 'current', 'skipped', 'failed']) },
  ...{ reason: z.optional(z.string()), handed_back: flagSchema, error },
});
const result = z.object({ bases: z.array(ofBase), tasks: z.array(ofTask) });
export type Synced = z.infer<typeof result>;

/** Such a task is no failure of the command: it is in use. */
const IN_USE: Record<string, string> = {
  busy: 'its agent is busy',
  uncommitted: 'it has uncommitted work',
  off_branch: 'its worktree is not on its branch',
  locked: 'another ad command is at work on it',
};

/** Brings bases up to their upstreams, and tasks up to their bases. One that fails is as it was, and the rest go on. */
export const sync = useCase({ input, result }, async (context, { refs, handback }) => {
  const { note, warn } = context.progress;
  const board = await loadBoard(warn);
  const tasks = parentsFirst(await (refs.length > 0 ? tasksNamed(context, board, refs) : tasksHere(board)));
  const bases = tasks.map((task) => ({ repository: task.repository, base: rootOf(task, board.tasks) }));
  if (refs.length === 0) bases.push(...(await usualBase(context)));
  if (bases.length === 0)
    throw new Misuse('There is nothing to sync here.', { hint: 'Change to a repository, or name a task.' });

  const synced: Synced = { bases: [], tasks: [] };
  for (const [commonDir, repository] of new Map(
    bases.map(({ repository }) => [repository.commonDir, repository]),
  )) {
    const isOwn = (each: Base) => each.repository.commonDir === commonDir;
    const work = async () => {
      for (const base of new Set(bases.filter(isOwn).map(({ base }) => base)))
        synced.bases.push(await syncBase(context, { repository, base }));
      await markLandedParents(repository, warn);
      for (const task of tasks.filter(isOwn)) synced.tasks.push(await syncTask(context, task, handback));
      const isUnnamed = ({ id }: Task) => !tasks.some((task) => task.id === id);
      await restackAll(tasks.filter(isOwn).flatMap(childrenToMove).filter(isUnnamed), note);
    };
    await withMergeLock(repository, work, () => note(`Waiting for a merge in ${repository.name}.`));
  }
  if (loadTasks(() => {}).some(({ restack_onto }) => restack_onto)) tellWatcher();
  return synced;
});

async function usualBase({ progress }: Context): Promise<Base[]> {
  const repository = (await findCheckout(currentDirectory()))?.repository;
  const base = repository && (await loadProject(repository, progress.warn)).base;
  return repository && base ? [{ repository, base }] : [];
}

async function markLandedParents({ commonDir }: Repository, warn: Warn): Promise<void> {
  const own = loadTasks(() => {}).filter(({ repository }) => repository.commonDir === commonDir);
  for (const task of parentsFirst(own)) {
    // Its parent has had its turn. If the remote is away, the base's own fetch has said so.
    await catchUpWithGitHub({ ...task, stacked_at: undefined }, warn).catch(() => {});
    await markChildrenIfLanded(reloadTask(task) ?? task);
  }
}

async function syncBase({ progress }: Context, target: Base): Promise<Synced['bases'][number]> {
  const { repository, base } = target;
  const names = { repo: repository.name, base };
  try {
    const upstream = await upstreamOf(target);
    if (!upstream) return { ...names, outcome: 'no_upstream' };
    const fetch = step(`Fetch ${upstream.remote}/${upstream.branch}`, () => fetchBase(target, upstream));
    await progress.steps([fetch]);
    if (!fetch.result.commit) return { ...names, outcome: 'no_upstream' };
    await requireNothingWithdrawn(target, fetch.result);
    const { from, commit, divergedFrom } = await startingPoint(target, fetch.result);
    if (divergedFrom) throw diverged(base, divergedFrom);
    if (commit === from) return { ...names, outcome: 'current' };
    const move = { from, to: commit, started_at: Date.now() };
    if (await uninterrupted(() => fastForward(target, move, 'ad sync')))
      return { ...names, outcome: 'moved' };
    throw new Failure(`${base} has just got new commits.`, { hint: 'Run again: ad sync' });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { ...names, outcome: 'failed', error };
  }
}

async function syncTask(context: Context, found: Task, handback = false): Promise<Synced['tasks'][number]> {
  stopIfCancelled();
  const task = reloadTask(found) ?? found;
  const names = { name: task.name, repo: task.repository.name, base: destinationOf(task) };
  try {
    const reason = await whyLeftAlone(task);
    if (reason) return { ...names, outcome: 'skipped', reason };
    const hasMoved = await withTask(
      task,
      'sync',
      (current) => rebaseTask(current, context.progress.note),
      0,
    ).catch((error) => withBaseOnHost(task, error));
    return { ...names, outcome: hasMoved ? 'rebased' : 'current' };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (IN_USE[error.code]) return { ...names, outcome: 'skipped', reason: IN_USE[error.code] };
    const hint = [error.hint, !handback && handBackHint(task, error, 'sync')].filter(Boolean).join('\n');
    const handed_back = handback && (await tryHandingBack(context, task, error, { isToLand: false }));
    return { ...names, outcome: 'failed', handed_back, error: { ...error, message: error.message, hint } };
  }
}

async function whyLeftAlone(task: Task): Promise<string | undefined> {
  const { repository, branch, owns_branch, landed, restack_onto } = task;
  if (!owns_branch && (await isProtected(await loadProject(repository, () => {}), branch)))
    return `${branch} is protected`;
  // Rebased, it would have no commits left to show that by. One that was kept is meant to go on.
  if ((!landed || task.pull_request?.state === 'merged') && !restack_onto && (await hasLandedWork(task)))
    return 'it has landed, and "ad prune" would remove it';
  return undefined;
}
