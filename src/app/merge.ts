import * as z from 'zod/mini';
import { loadBoard } from '../board/load.ts';
import { requireTask } from '../board/resolve.ts';
import { setupCommands, testCommand } from '../config/commands.ts';
import { DEFAULTS } from '../config/defaults.ts';
import type { Project } from '../config/load.ts';
import { loadProject } from '../config/load.ts';
import { STRATEGIES } from '../config/schema.ts';
import { asFailure, Cancelled, Failure } from '../errors.ts';
import { judgeTests, testsRunOn } from '../gates/rules/test.ts';
import { enforce } from '../gates/verdict.ts';
import { treeOf } from '../git/branches.ts';
import { findCheckout } from '../git/repository.ts';
import { currentDirectory } from '../host/caller.ts';
import { busySession, sessionsNow } from '../tasks/busy.ts';
import { restoreHooks } from '../tasks/hooks.ts';
import { begin, end } from '../tasks/journal.ts';
import type { Candidate } from '../tasks/landing/build.ts';
import { buildResult, squashMessage } from '../tasks/landing/build.ts';
import { requireBaseCommit, requireCandidate } from '../tasks/landing/candidate.ts';
import { testInCleanCheckout, withMergeLock } from '../tasks/landing/clean-checkout.ts';
import { fastForward } from '../tasks/landing/fast-forward.ts';
import { lintMessages } from '../tasks/lint.ts';
import { logEvent } from '../tasks/log.ts';
import { readyTasks } from '../tasks/merge-status/queue.ts';
import type { Progress } from '../tasks/progress.ts';
import type { Task } from '../tasks/record.ts';
import { removeTask } from '../tasks/removal/remove.ts';
import { count } from '../text/plain.ts';
import type { Context } from './context.ts';
import { offerTrust, useCase } from './context.ts';
import { findTask, flagSchema, refSchema, requireRow, withTask } from './refs.ts';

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

async function land(
  project: Project,
  task: Task,
  options: LandOptions,
  progress: Progress,
): Promise<{ commit: string; removed: boolean }> {
  const strategy = options.strategy ?? project.settings.merge?.strategy ?? DEFAULTS['merge.strategy'];
  await restoreHooks(project, progress.note);
  const candidate = await progress.step(`Check ${task.name}`, async () =>
    requireCandidate(task, await sessionsNow(), strategy),
  );
  await progress.step(`Lint ${count(candidate.commits.length, 'commit')}`, () =>
    lintCommits(project, candidate),
  );
  const commit = await testAndFastForward(project, candidate, options, progress);
  const removed = !options.keep && !options.dryRun && (await cleanUp(candidate, progress));
  end('merge', task);
  return { commit, removed };
}

function lintCommits(project: Project, { task, commits, strategy }: Candidate): Promise<void> {
  const messages = strategy === 'squash' ? [squashMessage(commits)] : commits.map(({ message }) => message);
  return lintMessages(project, task, messages);
}

async function testAndFastForward(
  project: Project,
  candidate: Candidate,
  options: LandOptions,
  progress: Progress,
): Promise<string> {
  const { task, strategy } = candidate;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const base = await requireBaseCommit(task);
    const result = await progress.step(`Build the result on ${task.base} (${strategy})`, () =>
      buildResult(project, candidate, base),
    );
    await progress.step('Test the result', () => testResult(project, task, result, progress));
    if (options.dryRun) return result;
    const advance = async () => {
      begin({
        operation: 'merge',
        task,
        from: base,
        to: result,
        tip: candidate.tip,
        keep: options.keep ?? false,
      });
      let advanced = false;
      try {
        advanced = await fastForward(task, base, result);
        if (advanced) logEvent(task, { type: 'landed', commit: result });
        return advanced;
      } finally {
        if (!advanced) end('merge', task);
      }
    };
    if (await progress.step(`Fast-forward ${task.base}`, advance)) return result;
    progress.note(`${task.base} moved during the tests, so they run again.`);
  }
  throw new Failure(`${task.base} moved during each of ${ATTEMPTS} test runs.`, {
    hint: 'Try again when it is quieter.',
  });
}

async function testResult(project: Project, task: Task, commit: string, progress: Progress): Promise<void> {
  if (!testsRunOn(project, 'merge')) return progress.note('Not tested, because test.on leaves out "merge".');
  const tree = await treeOf(project.repository.commonDir, commit);
  const otherwise = (command: string) =>
    testInCleanCheckout(project, task, { commit, tree, command }, progress.note);
  enforce(await judgeTests(project, { tree, worktree: task.directory, otherwise }), progress.warn);
}

/** The work has landed, so a task that cannot be removed is no failure of the merge. */
async function cleanUp({ task, tip }: Candidate, progress: Progress): Promise<boolean> {
  try {
    const sessions = await sessionsNow();
    if (busySession(task, sessions)) throw new Failure('Its agent has started on something new.');
    await progress.step(`Remove ${task.name}`, () =>
      removeTask(task, { sessions, landed: tip, note: progress.note }),
    );
    return true;
  } catch (error) {
    if (!(error instanceof Failure || error instanceof Cancelled)) throw error;
    const { message, details } = asFailure(error);
    progress.warn([`${task.name} has landed, and is kept.`, message, ...details].join(' '));
    return false;
  }
}
