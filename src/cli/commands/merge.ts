import { Option } from 'commander';
import { FALLBACK } from '../../agents/registry.ts';
import { handBack } from '../../board/handback.ts';
import { type Board, loadBoard } from '../../board/load.ts';
import { requireTask } from '../../board/resolve.ts';
import { setupCommands, testCommand } from '../../config/commands.ts';
import { loadProject } from '../../config/load.ts';
import { STRATEGIES } from '../../config/schema.ts';
import { Cancelled, Failure } from '../../errors.ts';
import { judgeTrust } from '../../gates/rules/test.ts';
import { findCheckout } from '../../git/repository.ts';
import { type LandOptions, landTask } from '../../tasks/landing/land.ts';
import { readyTasks } from '../../tasks/outlook/queue.ts';
import type { Progress } from '../../tasks/progress.ts';
import type { Task } from '../../tasks/record.ts';
import { offerTrust } from '../ask.ts';
import { define } from '../define.ts';
import { note, print, report, warn } from '../output.ts';
import { requireRow } from '../refs.ts';
import { withSteps } from '../steps.ts';

type Options = LandOptions & { yes?: boolean; ready?: boolean; handback?: boolean };

/** The steps whose failure lies in the task's own work, which its agent can mend. */
const AGENTS_STEPS = /^(Lint|Build|Test) /;

export const command = define(
  'merge',
  'Test tasks on their base, land them in order, and remove them',
  'ad merge login',
  'ad merge --ready --handback',
  'ad merge login search --strategy squash',
)
  .argument('[refs...]', 'the tasks, in order; left out, that of this directory')
  .addOption(
    new Option('--strategy <strategy>', 'how the commits land; left out, the setting, else rebase').choices(
      STRATEGIES,
    ),
  )
  .option('--ready', 'land those of the named tasks, or of this repository, that are ready')
  .option('--handback', "send a conflict or the failing output to the task's agent")
  .option('--keep', 'keep the task after it has landed')
  .option('--dry-run', 'check, build and test, but land nothing')
  .action(async (refs: string[], options: Options) => {
    const tasks = await chosenTasks(await loadBoard(warn), refs, options);
    let tried = 0;
    for await (const task of options.ready ? readyTasks(tasks, note, warn) : tasks) {
      tried++;
      await merge(task, options).catch(reportFailure);
    }
    if (tried === 0) note('No task is ready. See how they stand with: ad ls --git');
  });

async function chosenTasks(board: Board, refs: string[], { ready }: Options): Promise<Task[]> {
  if (ready && refs.length === 0) {
    const here = (await findCheckout(process.cwd()))?.repository.commonDir;
    return board.tasks.filter(({ repository }) => !here || repository.commonDir === here);
  }
  const tasks = new Set<Task>();
  for (const ref of refs.length > 0 ? refs : [undefined])
    tasks.add(requireTask(await requireRow(board, ref)));
  return [...tasks];
}

/** Later tasks go on after a failure, but not after anything else. */
function reportFailure(error: unknown): Failure {
  if (!(error instanceof Failure) || error instanceof Cancelled) throw error;
  process.exitCode = report(error);
  return error;
}

async function merge(task: Task, options: Options): Promise<void> {
  const project = await loadProject(task.repository, warn);
  const test = project.settings.gates?.test !== false && (await testCommand(project, task.directory));
  if (test)
    await offerTrust(task.repository, [...(await setupCommands(project, task.directory)), test], options);
  let lastStep = '';
  const tracked = (progress: Progress): Progress => ({
    ...progress,
    step: (title, work) => {
      lastStep = title;
      return progress.step(title, work);
    },
  });
  try {
    const { commit } = await withSteps((progress) => landTask(project, task, options, tracked(progress)));
    print(
      `${task.name} ${options.dryRun ? 'would land' : 'landed'} on ${task.base} as ${commit.slice(0, 7)}`,
    );
  } catch (error) {
    const failure = reportFailure(error);
    // Only the user may accept a command.
    const awaitsTrust = lastStep.startsWith('Test') && test && judgeTrust(project, test);
    const isAgents = AGENTS_STEPS.test(lastStep) && !awaitsTrust;
    if (isAgents && options.handback) await tellAgent(task, failure);
    else if (isAgents && task.agent !== FALLBACK.name)
      note(`To have its agent mend that: ad merge ${task.name} --handback`);
    else if (options.handback)
      note(`Nothing was handed back to ${task.name}: this is no conflict or failed check.`);
  }
}

async function tellAgent(task: Task, failure: Failure): Promise<void> {
  try {
    await handBack(task, failure, warn);
    note(`Handed back to the agent of ${task.name}.`);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    warn(`Could not hand ${task.name} back. ${error.message}`);
  }
}
