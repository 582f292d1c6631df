import * as z from 'zod/mini';
import { loadBoard } from '../board/load.ts';
import { requireTask } from '../board/resolve.ts';
import { withMergeLock } from '../checks/clean-checkout.ts';
import { DEFAULTS } from '../config/defaults.ts';
import { loadProject } from '../config/load.ts';
import { STRATEGIES } from '../config/schema.ts';
import { asFailure, Failure } from '../errors.ts';
import type { Move } from '../git/half-moved.ts';
import { findCheckout } from '../git/repository.ts';
import { currentDirectory, uninterrupted } from '../host/caller.ts';
import { sessionsNow } from '../tasks/busy.ts';
import { lintMessages, planMergeCheck, testMerge } from '../tasks/checks.ts';
import { buildResult, fastForward, requireFinished } from '../tasks/git-merge.ts';
import { restoreHooks } from '../tasks/hooks.ts';
import { begin, end } from '../tasks/journal.ts';
import { logEvent } from '../tasks/log.ts';
import { readyTasks } from '../tasks/merge-status/queue.ts';
import { step } from '../tasks/progress.ts';
import type { Task } from '../tasks/record.ts';
import { removeLanded } from '../tasks/removal/prune.ts';
import { isBranchOfRemovedTask } from '../tasks/removal/removed.ts';
import { updateTask } from '../tasks/update.ts';
import { type Context, flagSchema, refSchema, useCase } from './context.ts';
import { findTask, requireRow, withTask } from './refs.ts';
import { offerTrust } from './trust.ts';

const input = z.object({
  ref: refSchema,
  strategy: z.optional(z.enum(STRATEGIES)),
  keep: flagSchema,
  dryRun: flagSchema,
});
const landed = z.object({
  name: z.string(),
  repo: z.string(),
  base: z.string(),
  /** Where the base is now, or would be. */
  commit: z.string(),
  landed: z.boolean(),
  removed: z.boolean(),
});
type LandOptions = z.infer<typeof input>;

const ATTEMPTS = 5;

/** Lands a task on its base, tested on exactly the tree that lands. If anything refuses, both are as they were. */
export const merge = useCase({ input, result: landed }, async (context, options) => {
  const { progress } = context;
  const found = await findTask(context, options.ref);
  const { name, repository, base } = found;
  const waiting = () => progress.note(`Waiting for another merge in ${repository.name}.`);
  const landing = await withTask(found, 'merge', (task) =>
    withMergeLock(repository, () => land(context, task, options), waiting),
  );
  if (isBranchOfRemovedTask(repository, base))
    progress.warn(
      `${base} is the branch of a task that has been removed. To take its work further: ad new --branch ${base}`,
    );
  return { name, repo: repository.name, base, landed: !options.dryRun, ...landing };
});

/** The tasks to merge, one by one: those named, or with `ready` whichever of them is ready by then. */
export async function* tasksToMerge(context: Context, refs: string[], ready = false): AsyncGenerator<Task> {
  const { note, warn } = context.progress;
  const board = await loadBoard(warn);
  const tasks = new Set<Task>();
  if (ready && refs.length === 0) {
    const here = (await findCheckout(currentDirectory()))?.repository.commonDir;
    for (const task of board.tasks) if (!here || task.repository.commonDir === here) tasks.add(task);
  } else {
    for (const ref of refs.length > 0 ? refs : [undefined])
      tasks.add(requireTask(await requireRow(context, board, ref)));
  }
  yield* ready ? readyTasks([...tasks], note, warn) : tasks;
}

/** Starts again if the base moves meanwhile, since that may also have changed the gates. */
async function land(
  context: Context,
  task: Task,
  options: LandOptions,
): Promise<{ commit: string; removed: boolean }> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const landing = await tryLanding(context, task, options);
    if (landing) return landing;
  }
  throw new Failure(`${task.base} moved during each of ${ATTEMPTS} test runs.`, {
    hint: 'Try again when it is quieter.',
  });
}

async function tryLanding(
  context: Context,
  task: Task,
  { dryRun, keep = false, ...options }: LandOptions,
): Promise<{ commit: string; removed: boolean } | undefined> {
  const { progress } = context;
  const { name, base, repository } = task;
  const project = await loadProject(repository, progress.warn, base);
  const strategy = options.strategy ?? project.settings.merge?.strategy ?? DEFAULTS['merge.strategy'];
  await restoreHooks(project, progress.note);

  const check = step(`Check ${name}`, async () => requireFinished(task, await sessionsNow()));
  const build = step(`Build the result on ${base} (${strategy})`, () =>
    buildResult(project, task, { tip: check.result, strategy }, progress),
  );
  const lint = step('Lint the commits', (report) =>
    lintMessages(project, task, build.result.messages, report),
  );
  await progress.steps([check, build, lint]);

  const [tip, { from, to }] = [check.result, build.result];
  const tests = await planMergeCheck(project, from, to, tip);
  await offerTrust(context, repository, tests.commands);

  let hasLanded = false;
  const test = step('Test the result', (report) => testMerge(task, tests, report));
  const forward = step(`Fast-forward ${base}`, async ({ skip }) => {
    hasLanded = await moveBase({ task, from, to, tip, keep, started_at: Date.now() });
    if (!hasLanded) skip(`${base} moved during the tests, so they run again.`);
    // So that a task which is kept never conflicts with its own landed work.
    else await uninterrupted(() => updateTask(task, () => ({ landed: { tip, commit: to } })));
  });
  const remove = step(`Remove ${name}`, async ({ skip }) =>
    hasLanded ? removeLanded(task, { tip, commit: to }, progress.note) : skip('It has not landed yet.'),
  );
  await progress
    .steps([test, ...(dryRun ? [] : [forward]), ...(dryRun || keep ? [] : [remove])])
    .catch((error) => {
      // Once the work has landed, a task that cannot be removed is no failure of the merge.
      if (!hasLanded) throw error;
      const { message, details } = asFailure(error);
      progress.warn([`${name} has landed, and is kept.`, message, ...details].join(' '));
    });
  if (hasLanded) end('merge', task);
  return hasLanded || dryRun ? { commit: to, removed: remove.result ?? false } : undefined;
}

/** False if the base is no longer at `from`. The journal has the next command finish this if it is cut off. */
async function moveBase(move: Move & { task: Task; tip: string; keep: boolean }): Promise<boolean> {
  const { task, to } = move;
  begin({ operation: 'merge', ...move });
  const hasMoved = await uninterrupted(() => fastForward(task, move)).catch((error) => {
    if (asFailure(error).code !== 'base_half_moved') end('merge', task);
    throw error;
  });
  if (hasMoved) logEvent(task, { type: 'landed', commit: to });
  else end('merge', task);
  return hasMoved;
}
