import * as z from 'zod/mini';
import { loadBoard } from '../board/load.ts';
import { requireTask } from '../board/resolve.ts';
import { setupCommands, testCommand } from '../config/commands.ts';
import { DEFAULTS } from '../config/defaults.ts';
import { loadProject, type Project } from '../config/load.ts';
import { STRATEGIES } from '../config/schema.ts';
import { asFailure, Cancelled, Failure } from '../errors.ts';
import { findCheckout } from '../git/repository.ts';
import { currentDirectory } from '../host/caller.ts';
import { busySession, sessionsNow } from '../tasks/busy.ts';
import { lintMessages } from '../tasks/checks.ts';
import { restoreHooks } from '../tasks/hooks.ts';
import { begin, end } from '../tasks/journal.ts';
import { testMerge, withMergeLock } from '../tasks/landing/clean-checkout.ts';
import {
  buildResult,
  type Candidate,
  fastForward,
  requireBaseCommit,
  requireCandidate,
  squashMessage,
} from '../tasks/landing/git-merge.ts';
import { logEvent } from '../tasks/log.ts';
import { readyTasks } from '../tasks/merge-status/queue.ts';
import { type Progress, step } from '../tasks/progress.ts';
import type { Task } from '../tasks/record.ts';
import { removeTask } from '../tasks/removal/remove.ts';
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
  const { name, repository, directory, base } = found;
  const project = await loadProject(repository, progress.warn);
  const test = project.settings.gates?.test !== false && (await testCommand(project, directory));
  if (test) await offerTrust(context, repository, [...(await setupCommands(project, directory)), test]);

  const waiting = () => progress.note(`Waiting for another merge in ${repository.name}.`);
  const landing = await withTask(found, 'merge', (task) =>
    withMergeLock(repository, () => land(project, task, options, progress), waiting),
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

/** The steps, from the build on, run again if the base moves meanwhile. */
async function land(
  project: Project,
  task: Task,
  { dryRun, keep = false, ...options }: LandOptions,
  progress: Progress,
): Promise<{ commit: string; removed: boolean }> {
  const { name, base } = task;
  const strategy = options.strategy ?? project.settings.merge?.strategy ?? DEFAULTS['merge.strategy'];
  await restoreHooks(project, progress.note);
  let hasLanded = false;

  const check = step(`Check ${name}`, async () => requireCandidate(task, await sessionsNow(), strategy));
  const lint = step('Lint the commits', () => lintMessages(project, task, messagesOf(check.result)));
  const build = step(`Build the result on ${base} (${strategy})`, async () => {
    const from = await requireBaseCommit(task);
    return { from, to: await buildResult(project, check.result, from) };
  });
  const test = step('Test the result', (report) =>
    testMerge(project, task, build.result.to, report, progress),
  );
  const forward = step(`Fast-forward ${base}`, async ({ skip }) => {
    hasLanded = await moveBase({ task, ...build.result, tip: check.result.tip, keep });
    if (!hasLanded) skip(`${base} moved during the tests, so they run again.`);
  });
  const remove = step(`Remove ${name}`, async ({ skip }) =>
    hasLanded ? removeLanded(check.result, progress) : skip('It has not landed yet.'),
  );
  const landing = [build, test, ...(dryRun ? [] : [forward]), ...(dryRun || keep ? [] : [remove])];

  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    await progress.steps(attempt === 0 ? [check, lint, ...landing] : landing).catch((error) => {
      // Once the work has landed, a task that cannot be removed is no failure of the merge.
      if (!hasLanded || !(error instanceof Failure || error instanceof Cancelled)) throw error;
      const { message, details } = asFailure(error);
      progress.warn([`${name} has landed, and is kept.`, message, ...details].join(' '));
    });
    if (hasLanded) end('merge', task);
    if (hasLanded || dryRun) return { commit: build.result.to, removed: remove.result ?? false };
  }
  throw new Failure(`${base} moved during each of ${ATTEMPTS} test runs.`, {
    hint: 'Try again when it is quieter.',
  });
}

function messagesOf({ commits, strategy }: Candidate): string[] {
  return strategy === 'squash' ? [squashMessage(commits)] : commits.map(({ message }) => message);
}

/** False if the base is no longer at `from`. The journal has the next command finish this if it is cut off. */
async function moveBase(move: {
  task: Task;
  from: string;
  to: string;
  tip: string;
  keep: boolean;
}): Promise<boolean> {
  const { task, from, to } = move;
  begin({ operation: 'merge', ...move });
  let hasMoved = false;
  try {
    hasMoved = await fastForward(task, from, to);
    if (hasMoved) logEvent(task, { type: 'landed', commit: to });
    return hasMoved;
  } finally {
    if (!hasMoved) end('merge', task);
  }
}

async function removeLanded({ task, tip }: Candidate, { note }: Progress): Promise<true> {
  const sessions = await sessionsNow();
  if (busySession(task, sessions)) throw new Failure('Its agent has started on something new.');
  await removeTask(task, { sessions, landed: tip, note });
  return true;
}
