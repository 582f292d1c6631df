import { Option } from 'commander';
import { loadBoard } from '../../board/load.ts';
import { requireTask } from '../../board/resolve.ts';
import { setupCommands, testCommand } from '../../config/commands.ts';
import { loadProject } from '../../config/load.ts';
import { STRATEGIES } from '../../config/schema.ts';
import { Cancelled, Failure } from '../../errors.ts';
import { type LandOptions, landTask } from '../../tasks/landing/land.ts';
import type { Task } from '../../tasks/record.ts';
import { offerTrust } from '../ask.ts';
import { define } from '../define.ts';
import { print, report, warn } from '../output.ts';
import { requireRow } from '../refs.ts';
import { withSteps } from '../steps.ts';

type Options = LandOptions & { yes?: boolean };

export const command = define(
  'merge',
  'Test tasks on their base, land them in order, and remove them',
  'ad merge login',
  'ad merge login search --strategy squash',
)
  .argument('[refs...]', 'the tasks; left out, that of this directory')
  .addOption(new Option('--strategy <strategy>', 'how the commits land').choices(STRATEGIES))
  .option('--keep', 'keep the task after it has landed')
  .option('--dry-run', 'check, build and test, but land nothing')
  .action(async (refs: string[], options: Options) => {
    const board = await loadBoard(warn);
    const tasks = new Set<Task>();
    for (const ref of refs.length > 0 ? refs : [undefined])
      tasks.add(requireTask(await requireRow(board, ref)));
    for (const task of tasks) {
      try {
        await merge(task, options);
      } catch (error) {
        if (!(error instanceof Failure) || error instanceof Cancelled) throw error;
        process.exitCode = report(error);
      }
    }
  });

async function merge(task: Task, options: Options): Promise<void> {
  const project = await loadProject(task.repository, warn);
  const test = project.settings.gates?.test !== false && (await testCommand(project, task.directory));
  if (test)
    await offerTrust(task.repository, [...(await setupCommands(project, task.directory)), test], options);
  const { commit } = await withSteps((progress) => landTask(project, task, options, progress));
  print(`${task.name} ${options.dryRun ? 'would land' : 'landed'} on ${task.base} as ${commit.slice(0, 7)}`);
}
