import * as z from 'zod/mini';
import { loadBoard } from '../board/load.ts';
import { latestRunsOf, tasksInTests } from '../checks/records.ts';
import { testInWorktree } from '../checks/run.ts';
import { withAcceptedChangeIn, withChangeIn } from '../config/changed.ts';
import { checkCommands, testCommand } from '../config/commands.ts';
import type { Project } from '../config/load.ts';
import { loadProject, PROJECT_FILE } from '../config/load.ts';
import { asFailure, Failure, hasCode, Misuse, messageOf } from '../errors.ts';
import { judgeTrust, NAME_A_COMMAND, verdictOn } from '../gates/rules/test.ts';
import { enforce } from '../gates/verdict.ts';
import { headsRef, treeOf } from '../git/branches.ts';
import { requireCheckout } from '../git/repository.ts';
import { askGit } from '../git/run.ts';
import { workingTree } from '../git/snapshot.ts';
import { onBehalfOf, requireCurrentDirectory, stopIfCancelled } from '../host/caller.ts';
import { testTask } from '../tasks/checks.ts';
import { keptEnvironment } from '../tasks/environment.ts';
import { restoreHooks } from '../tasks/hooks.ts';
import { startingPoint } from '../tasks/landing/upstream.ts';
import { fewAtOnce } from '../tasks/merge-status/work.ts';
import { loadTasks, type Task } from '../tasks/record.ts';
import { type Context, refSchema, useCase } from './context.ts';
import { anywhere } from './hosts/anywhere.ts';
import { findTask, tasksHere, tasksNamed } from './refs.ts';
import { offerTrust } from './trust.ts';

const result = z.object({ passed: z.boolean(), tree: z.string() });

/** All that is settled before the tests run, for which the user may have to be asked. */
interface Plan {
  project: Project;
  task: Task | undefined;
  directory: string;
  command: string;
}

/** Tests a task's worktree or the caller's checkout as it is, and records a pass for exactly those files. */
export const test = anywhere(
  { name: 'test', runsPrograms: true },
  useCase({ input: z.object({ ref: refSchema }), result }, async (context, { ref }) => {
    const named = ref === undefined ? undefined : await findTask(context, ref);
    return run(context, await plan(context, named));
  }),
);

export interface Tested {
  task: Task;
  /** The tree that passed, or why none did. */
  outcome: string | Failure;
}

/** Tests several tasks, a few at a time, and tells of each as it ends. With no refs, all of this repository. */
export function testSeveral(
  given: Context,
  refs: string[],
  onTested: (tested: Tested) => void,
): Promise<void> {
  // Their output would be interleaved.
  const context = { ...given, progress: { ...given.progress, output: undefined } };
  const orTell = (task: Task) => (error: unknown) => {
    if (!(error instanceof Failure)) throw error;
    onTested({ task, outcome: error });
  };
  return onBehalfOf(context, async () => {
    const board = await loadBoard(context.progress.warn);
    const remote: Task[] = [];
    const plans: (Plan & { task: Task })[] = [];
    for (const task of await (refs.length > 0 ? tasksNamed(context, board, refs) : tasksHere(board))) {
      if (task.fork && refs.length === 0)
        context.progress.note(`${task.name} is a fork's code, and is tested only by name.`);
      else if (task.host) remote.push(task);
      else await plan(context, task).then((made) => plans.push({ ...made, task }), orTell(task));
    }
    await fewAtOnce(plans, (each) =>
      run(context, each).then(({ tree }) => onTested({ task: each.task, outcome: tree }), orTell(each.task)),
    );
    await fewAtOnce(remote, (task) =>
      test(context, { ref: task.id }).then(({ tree }) => onTested({ task, outcome: tree }), orTell(task)),
    );
    stopIfCancelled();
  });
}

/** For `test.on = ["turn"]`. It runs only what the user has accepted, and only on files that have no verdict yet. */
export const testAfterTurn = useCase(
  { input: z.object({ ref: z.string() }), result: z.void() },
  async (given, { ref }) => {
    const task = await findTask(given, ref);
    const env = await keptEnvironment(task, 'agent');
    if (!env) return;
    const context = { ...given, env };
    await onBehalfOf(context, async () => {
      const { directory, base } = task;
      const fork = await askGit(directory, ['merge-base', 'HEAD', (await startingPoint(task)).commit]);
      const judged =
        latestRunsOf([task]).get(task.id)?.task_tree ?? (await treeOf(directory, fork ?? headsRef(base)));
      if ((await workingTree(directory)) === judged || tasksInTests().has(task.id)) return;
      await run(context, await plan(context, task)).catch((error) => {
        // That is a verdict like any other, and is on the row.
        if (asFailure(error).code !== 'test') throw error;
      });
    });
  },
);

async function plan(context: Context, named: Task | undefined): Promise<Plan> {
  const { note, warn } = context.progress;
  const { repository, directory } = named ?? (await requireCheckout(requireCurrentDirectory()));
  if (!directory)
    throw new Misuse('There are no files to test here.', { hint: 'Change to a worktree, or name a task.' });
  const task = named ?? loadTasks(warn).find((each) => each.directory === directory);
  const ofBase = await loadProject(repository, warn, task?.base);
  await restoreHooks(ofBase, note).catch((error) => {
    // An agent's sandbox forbids this, and the watcher does it from outside.
    if (!hasCode(error, 'EROFS', 'EACCES', 'EPERM'))
      warn(`Could not check the git hooks: ${messageOf(error)}`);
  });
  const project = await withOwnCommands(context, ofBase, directory);
  const found = await testCommand(project, directory);
  if (!found) throw new Failure('No test command was found.', { hint: NAME_A_COMMAND });
  await offerTrust(context, repository, [found]);
  enforce(judgeTrust(project, [found]), warn);
  return { project, task, directory, command: found.command };
}

async function run(
  { progress }: Context,
  { project, task, directory, command }: Plan,
): Promise<z.infer<typeof result>> {
  const { note, warn, output: echo } = progress;
  const tree = await workingTree(directory);
  const request = { command, tree, show: (text: string) => void echo?.write(text), isEchoed: Boolean(echo) };
  const ran = await (task ? testTask(project, task, request) : testInWorktree(project, directory, request));
  enforce(verdictOn(ran), warn);
  if (task && ran.unlike_clone?.length)
    note(`A merge tests ${task.name} in a clean checkout, without: ${ran.unlike_clone.join(', ')}`);
  return { passed: true, tree };
}

/** A worktree that changes how it is tested gets its way once the user agrees. */
async function withOwnCommands(context: Context, project: Project, directory: string): Promise<Project> {
  const changed = await withChangeIn(project, directory);
  if (changed === project) return project;
  await offerTrust(context, project.repository, await checkCommands(changed, directory));
  const accepted = await withAcceptedChangeIn(project, directory);
  if (accepted === project)
    context.progress.note(
      `The commands in its own ${PROJECT_FILE} count once the user has run "ad trust" in ${directory}`,
    );
  return accepted;
}
