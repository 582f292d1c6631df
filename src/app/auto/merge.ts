import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import { withMergeLock } from '../../checks/clean-checkout.ts';
import type { TestResult } from '../../checks/run.ts';
import { loadProject, type Project } from '../../config/load.ts';
import { Failure } from '../../errors.ts';
import { onBehalfOf } from '../../host/caller.ts';
import { mayHaveDraft } from '../../sessions/control/stop.ts';
import { digest } from '../../store/digest.ts';
import { withLock } from '../../store/lock.ts';
import { sessionsNow } from '../../tasks/busy.ts';
import {
  isMergeTested,
  lintMessages,
  planMergeCheck,
  requirePass,
  runMergeCheck,
} from '../../tasks/checks.ts';
import { restoreHooks } from '../../tasks/hooks.ts';
import { type AutoTask, isDue, isUnhindered } from '../../tasks/landing/auto.ts';
import { updateAuto } from '../../tasks/landing/auto-steps.ts';
import { buildResult, requireFinished, requireItsTurn } from '../../tasks/landing/build.ts';
import { commitEverything } from '../../tasks/landing/commit.ts';
import { requireBaseAtRest } from '../../tasks/landing/fast-forward.ts';
import { type Built, clearAway, landResult } from '../../tasks/landing/land.ts';
import { requireInStepWithRemote } from '../../tasks/landing/published.ts';
import { restack } from '../../tasks/landing/rebase.ts';
import { destinationOf, parentsFirst } from '../../tasks/landing/stacks.ts';
import {
  type Fetched,
  fetchBase,
  type Onto,
  pushTarget,
  type StartingPoint,
  startOfMerge,
} from '../../tasks/landing/upstream.ts';
import { withTask } from '../../tasks/lock.ts';
import { catchUpWithGitHub } from '../../tasks/pull-requests/merged.ts';
import { loadTasks } from '../../tasks/record.ts';
import { hasUnsentComments } from '../../tasks/review/comments.ts';
import { hasLandedWork } from '../../tasks/worktree-state.ts';
import { flash } from '../../tmux/focus.ts';
import { type Context, useCase } from '../context.ts';
import { sessionsOf } from '../tell.ts';
import { contextOf, postpone, settle } from './setbacks.ts';

// What `ad merge` does, for all the tasks that wait. Each is built on the one before, and only the last is tested.
// No task is locked while the tests run, so each is looked at again before it lands.

type Link = Built & { task: AutoTask };

/** One try at landing tasks together. */
interface Round {
  context: Context;
  project: Project;
  start: StartingPoint;
  /** Takes a task out of the round. Its agent is told at once, while the others are tested. */
  drop(task: AutoTask, error: unknown): void;
}

const UNSEEN = { skip: () => undefined, output: () => {} };

/** Lands the tasks of a repository that wait for it, until none is due. */
export const landWaiting = useCase(
  { input: z.object({ commonDir: z.string() }), result: z.void() },
  (context, { commonDir }) =>
    withLock(`auto-${digest(commonDir)}`, async () => {
      for (;;) {
        const batch = await nextBatch(context, commonDir);
        if (!batch) return;
        await onBehalfOf(batch.context, () => landBatch(batch.context, batch.tasks));
      }
    }),
);

/** The oldest task that is due, with those that go to the same place and were asked for with the same environment. */
async function nextBatch(
  context: Context,
  commonDir: string,
): Promise<{ context: Context; tasks: AutoTask[] } | undefined> {
  const sessions = await sessionsNow();
  const all = loadTasks(context.progress.warn).filter(({ repository }) => repository.commonDir === commonDir);
  const due = parentsFirst(all).filter((task) => isDue(task, all, sessions));
  const tasks: AutoTask[] = [];
  let first: { context: Context; likeness: unknown } | undefined;
  for (const task of due.filter(({ auto }) => auto.via === 'merge')) {
    const theirs = await contextOf(context, task);
    if (!theirs) continue;
    const likeness = [destinationOf(task), task.auto.options.push, theirs.env];
    first ??= { context: theirs, likeness };
    if (isDeepStrictEqual(likeness, first.likeness)) tasks.push(task);
  }
  return first && { context: first.context, tasks };
}

async function landBatch(context: Context, tasks: AutoTask[]): Promise<void> {
  const { progress } = context;
  const first = tasks[0] as AutoTask;
  const { repository } = first;
  const target = { ...first, base: destinationOf(first) };
  const dropped = new Map<string, Promise<void>>();
  const drop = (task: AutoTask, error: unknown) => {
    if (!dropped.has(task.id)) dropped.set(task.id, settle(context, task, error));
  };
  await withMergeLock(repository, async () => {
    const project = await loadProject(repository, progress.warn, target.base);
    for (const task of tasks) await catchUpWithGitHub(task, progress.warn);
    await restoreHooks(project, progress.note);
    // Before the fetch, since this is tried again and again while the user is in a rebase.
    await requireBaseAtRest(target);
    const remote = await pushTarget(project, target, first.auto.options.push);
    const fetched = remote && (await fetchBase(target, remote));
    const round = { context, project, start: await startOfMerge(target, fetched, progress), drop };
    // With no tests to share, each gets the gates that the one before has left.
    const chain = await buildChain(round, isMergeTested(project) ? tasks : [first]);
    await landSound(round, chain, fetched);
  }).catch((error) => {
    for (const task of tasks) drop(task, error);
  });
  await Promise.all(dropped.values());
}

async function buildChain(round: Round, tasks: AutoTask[]): Promise<Link[]> {
  const { start, drop } = round;
  const chain: Link[] = [];
  for (const found of tasks) {
    const onto = { name: start.name, commit: chain.at(-1)?.commit ?? start.commit };
    try {
      const link = await withTask(
        found,
        'merge',
        (task) => buildLink(round, { ...task, auto: found.auto }, onto),
        0,
      );
      if (await updateAuto(found, { step: 'testing', reason: null })) chain.push(link);
    } catch (error) {
      // That may be down to a task before it, which may yet fail. The next round will tell.
      const mayPass =
        chain.length > 0 && error instanceof Failure && ['conflict', 'nothing_to_land'].includes(error.code);
      if (!mayPass) drop(found, error);
    }
  }
  return chain;
}

async function buildLink({ context, project }: Round, given: AutoTask, onto: Onto): Promise<Link> {
  const { note } = context.progress;
  const { message, keep } = given.auto.options;
  const sessions = await sessionsNow();
  if (message) await commitEverything(given, sessions, { message });
  const task = { ...(await restack(given, note)), auto: given.auto };
  requireItsTurn(task, sessions);
  const tip = await requireFinished(task, sessions);
  await requireInStepWithRemote(
    task,
    tip,
    (await pushTarget(project, task, task.auto.options.push)) !== undefined,
  );
  const { commit, messages } = await buildResult(
    project,
    task,
    { ...task.auto.options, tip, onto },
    note,
  ).catch(async (error) => {
    // An earlier try may have been killed just after its push.
    if (error instanceof Failure && error.code === 'nothing_to_land' && (await hasLandedWork(task)))
      return { commit: onto.commit, messages: [] };
    throw error;
  });
  await lintMessages(project, task, messages, UNSEEN);
  return { task, tip, commit, keep };
}

/** Lands the whole chain if it passes. Else it is halved until the first task that fails is found, and those before it land. */
async function landSound(round: Round, chain: Link[], fetched: Fetched | undefined): Promise<void> {
  const { project, start, drop } = round;
  const test = async (length: number): Promise<TestResult | Failure | undefined> => {
    const { commit, tip } = chain[length - 1] as Link;
    const tasks = chain.slice(0, length).map(({ task }) => task);
    try {
      return await runMergeCheck(tasks, await planMergeCheck(project, start.from, commit, tip), UNSEEN);
    } catch (error) {
      if (error instanceof Failure) return error;
      throw error;
    }
  };
  let sound: { length: number; result?: TestResult } = { length: 0 };
  let faulty: { length: number; result?: TestResult | Failure } = { length: chain.length + 1 };
  for (let length = chain.length; length > sound.length; length = (sound.length + faulty.length) >> 1) {
    const result = await test(length);
    if (result instanceof Failure || result?.problem) faulty = { length, result };
    else sound = { length, result };
  }

  const passed = chain.slice(0, sound.length);
  for (const { task, tip } of passed) if (sound.result) await requirePass(project, task, tip, sound.result);
  // It has failed on top of those, which counts only once they are on the base.
  if (passed.length > 0 && !(await landUnchanged(round, passed, fetched))) return;
  const culprit = chain[faulty.length - 1];
  if (!culprit || !faulty.result) return;
  const { task, tip } = culprit;
  try {
    // Its agent may have gone on meanwhile, and the verdict is then on work that is no more.
    await requireUnchanged([culprit]);
    if (faulty.result instanceof Failure) throw faulty.result;
    await requirePass(project, task, tip, faulty.result);
  } catch (error) {
    drop(task, error);
  }
}

/** False if a task, the base or the remote has changed during the tests. */
async function landUnchanged(
  { context, start }: Round,
  chain: Link[],
  fetched: Fetched | undefined,
): Promise<boolean> {
  let hasBegun = false;
  const land = async () => {
    await requireUnchanged(chain);
    hasBegun = true;
    if (fetched)
      for (const { task } of chain) await updateAuto(task, { reason: `pushing to ${fetched.remote}` });
    if (!(await landResult(chain, start, fetched, context.progress))) return false;
    // Their rows are about to go, and nothing else would say why.
    await flash(`${chain.map(({ task }) => task.name).join(', ')} landed on ${chain[0]?.task.base}.`);
    for (const link of chain) {
      const sessions = await sessionsOf(link.task);
      // Nobody is there to be shown what they were typing, or to say whether a command may be ended.
      const keep =
        link.keep ||
        hasUnsentComments(link.task) ||
        sessions.some(({ background_at }) => background_at) ||
        (await mayHaveDraft(sessions));
      await clearAway({ ...link, keep }, context.progress);
    }
    return true;
  };
  const withLocks = chain.reduceRight(
    (inner, { task }) =>
      () =>
        withTask(task, 'merge', inner, 0),
    land,
  );
  const hasLanded = await withLocks().catch((error) => {
    if (hasBegun || !(error instanceof Failure)) throw error;
    return false;
  });
  if (!hasLanded) for (const { task } of chain) await postpone(task, null, 0);
  return hasLanded;
}

async function requireUnchanged(chain: Link[]): Promise<void> {
  const sessions = await sessionsNow();
  const tasks = loadTasks(() => {});
  for (const { task, tip } of chain) {
    const now = tasks.find(({ id }) => id === task.id);
    const isWanted = now?.auto?.id === task.auto.id && isUnhindered(now, tasks, sessions);
    if (!isWanted || now.base !== task.base || (await requireFinished(now, sessions)) !== tip)
      throw new Failure(`${task.name} has changed during the tests.`, { code: 'busy' });
  }
}
