import * as z from 'zod/mini';
import { loadBoard } from '../board/load.ts';
import { withMergeLock } from '../checks/clean-checkout.ts';
import { loadProject } from '../config/load.ts';
import { Failure, Misuse } from '../errors.ts';
import { sessionsNow } from '../tasks/busy.ts';
import { lintMessages, planMergeCheck, testMerge } from '../tasks/checks.ts';
import { restoreHooks } from '../tasks/hooks.ts';
import { withBaseOnHost } from '../tasks/hosts/supply.ts';
import { buildResult, requireFinished, requireItsTurn, strategyOf } from '../tasks/landing/build.ts';
import { commitEverything } from '../tasks/landing/commit.ts';
import { clearAway, landResult } from '../tasks/landing/land.ts';
import { requireInStepWithRemote } from '../tasks/landing/published.ts';
import { restack } from '../tasks/landing/rebase.ts';
import { hasBeenRewritten } from '../tasks/landing/rewritten.ts';
import { destinationOf } from '../tasks/landing/stacks.ts';
import { fetchBase, pushTarget, startOfMerge } from '../tasks/landing/upstream.ts';
import { withTask } from '../tasks/lock.ts';
import { readyTasks } from '../tasks/merge-status/ready.ts';
import { step } from '../tasks/progress.ts';
import { catchUpWithGitHub, requireParentUnmerged } from '../tasks/pull-requests/merged.ts';
import { type MergeOptions, mergeOptionsSchema, reloadTask, type Task } from '../tasks/record.ts';
import { isBranchOfRemovedTask } from '../tasks/removal/removed.ts';
import { requireNoRivals } from '../tasks/removal/rivals.ts';
import { type Context, flagSchema, refSchema, useCase } from './context.ts';
import { findTaskAnywhere, tasksHere, tasksNamed } from './refs.ts';
import { offerTrust } from './trust.ts';

const input = z.extend(mergeOptionsSchema, { ref: refSchema, dryRun: flagSchema });
const landed = z.object({
  name: z.string(),
  repo: z.string(),
  base: z.string(),
  /** Where the base is now, or would be. */
  commit: z.string(),
  landed: z.boolean(),
  pushed: z.boolean(),
  removed: z.boolean(),
});
type LandOptions = z.infer<typeof input>;
type Landed = Pick<z.infer<typeof landed>, 'base' | 'commit' | 'pushed' | 'removed'>;

const ATTEMPTS = 5;

/** Lands a task on its base, tested on exactly the tree that lands. If anything refuses, the base is as it was. */
export const merge = useCase({ input, result: landed }, async (context, options) => {
  const { progress } = context;
  requireMessage(options);
  const found = await findTaskAnywhere(context, options.ref);
  const { name, repository } = found;
  const waiting = () => progress.note(`Waiting for another merge in ${repository.name}.`);
  // Its parent may land while it waits.
  const landing = await withTask(found, 'merge', (task) =>
    withMergeLock(repository, () => land(context, reloadTask(task) ?? task, options), waiting),
  ).catch((error) => withBaseOnHost(found, error));
  return { name, repo: repository.name, landed: !options.dryRun, ...landing };
});

export function requireMessage({ message }: MergeOptions): void {
  if (message?.trim() === '')
    throw new Misuse('The message is empty.', { hint: 'Give one, or leave out -m.' });
}

/** The tasks to merge, one by one: those named, or with `ready` whichever of them is ready by then. */
export async function* tasksToMerge(context: Context, refs: string[], ready = false): AsyncGenerator<Task> {
  const { note, warn } = context.progress;
  const board = await loadBoard(warn);
  const tasks = await (ready && refs.length === 0 ? tasksHere(board) : tasksNamed(context, board, refs));
  if (ready) return yield* readyTasks(tasks, note, warn);
  requireNoRivals(tasks);
  yield* tasks;
}

/** Starts again if the task is rewritten meanwhile, or the base moves, which may also have changed the gates. */
async function land(context: Context, given: Task, options: LandOptions): Promise<Landed> {
  const { progress } = context;
  const draft = await commitIfAsked(context, given, options);
  const task = await restack(await catchUpWithGitHub(given, progress.warn), progress.note);
  requireParentUnmerged(task);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const landing = await tryLanding(context, task, options, draft);
    if (landing) return landing;
  }
  throw new Failure(`${task.base} moved during each of ${ATTEMPTS} test runs.`, {
    hint: 'Try again when it is quieter.',
  });
}

/** Returns the commit that stands for the task in a dry run. */
async function commitIfAsked(
  { progress }: Context,
  task: Task,
  { message, dryRun }: LandOptions,
): Promise<string | undefined> {
  if (message === undefined) return undefined;
  const commit = step(`Commit the work of ${task.name}`, async ({ skip }) => {
    const project = await loadProject(task.repository, progress.warn, destinationOf(task));
    await lintMessages(project, task, [message], { skip: () => undefined }).catch(asOwnMessage);
    const sessions = await sessionsNow();
    requireItsTurn(task, sessions);
    const made = await commitEverything(task, sessions, { message, dryRun });
    if (!made) return skip('Nothing is uncommitted.');
    if (dryRun) skip('A dry run only takes it into account.');
    return made;
  });
  await progress.steps([commit]);
  return dryRun ? commit.result : undefined;
}

/** A message from the command line is not the agent's to mend. */
export function asOwnMessage(error: unknown): never {
  if (!(error instanceof Failure)) throw error;
  throw new Failure(error.message, { ...error, fault: 'user', hint: error.hint?.replace(/^Reword.*\n/, '') });
}

async function tryLanding(
  context: Context,
  task: Task,
  options: LandOptions,
  draft: string | undefined,
): Promise<Landed | undefined> {
  const { progress } = context;
  const { name, base, repository } = task;
  const project = await loadProject(repository, progress.warn, base);
  const [target, sessions] = await Promise.all([
    pushTarget(project, task, options.push),
    sessionsNow(),
    restoreHooks(project, progress.note),
  ]);

  const check = step(`Check ${name}`, async () => {
    requireItsTurn(task, sessions);
    return draft ?? requireFinished(task, sessions);
  });
  const fetch = target && step(`Fetch ${target.remote}`, () => fetchBase(task, target));
  const build = step(`Build the result on ${base} (${strategyOf(project, options)})`, async () => {
    await requireInStepWithRemote(task, check.result, fetch !== undefined);
    const onto = await startOfMerge(task, fetch?.result, progress);
    return {
      onto,
      ...(await buildResult(project, task, { ...options, tip: check.result, onto }, progress.note)),
    };
  });
  const lint = step('Lint the commits', (report) =>
    lintMessages(project, task, build.result.messages, report),
  );
  await progress.steps([check, ...(fetch ? [fetch] : []), build, lint]);

  const [tip, { onto, commit }] = [check.result, build.result];
  const tests = await planMergeCheck(project, onto.from, commit, tip);
  await offerTrust(context, repository, tests.commands);
  await progress.steps([step('Test the result', (report) => testMerge(task, tests, report))]);
  if (options.dryRun) return { base, commit, pushed: false, removed: false };

  if (await hasBeenRewritten(task, tip)) {
    progress.note(`The commits of ${name} were rewritten during the tests, so this starts again.`);
    return undefined;
  }
  if (base !== project.defaultBranch) requireItsTurn(task, await sessionsNow());
  const built = { task, tip, commit, keep: options.keep };
  if (!(await landResult([built], onto, fetch?.result, progress))) return undefined;
  if (base !== project.defaultBranch && isBranchOfRemovedTask(repository, base))
    progress.warn(
      `${base} is the branch of a task that has been removed. To take its work further: ad new --branch ${base}`,
    );
  return { base, commit, pushed: fetch !== undefined, removed: await clearAway(built, progress) };
}
