import { Option } from 'commander';
import type { Context } from '../../app/context.ts';
import { handBack, handBackHint } from '../../app/hand-back.ts';
import { merge, tasksToMerge } from '../../app/merge.ts';
import { STRATEGIES, type Strategy } from '../../config/schema.ts';
import { Failure } from '../../errors.ts';
import { stopIfCancelled, untilInterrupted } from '../../host/caller.ts';
import type { Task } from '../../tasks/record.ts';
import { commandContext, type SharedOptions } from '../context.ts';
import { define } from '../define.ts';
import { note, print, printJson, report, warn } from '../output.ts';

interface Options extends SharedOptions {
  strategy?: Strategy;
  keep?: boolean;
  dryRun?: boolean;
  ready?: boolean;
  handback?: boolean;
}

export const mergeCommand = define(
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
  .option('--json', 'print what became of each task as JSON')
  .action((refs: string[], options: Options) =>
    untilInterrupted(async () => {
      const context = commandContext(options);
      const results: object[] = [];
      try {
        for await (const task of tasksToMerge(context, refs, options.ready)) {
          results.push(await mergeOne(context, task, options));
          stopIfCancelled();
        }
      } finally {
        if (options.json) printJson(results);
      }
      if (results.length === 0) note('No task is ready. See how they stand with: ad ls --git');
    }),
  );

/** Later tasks go on after a failure. */
async function mergeOne(context: Context, task: Task, options: Options): Promise<object> {
  try {
    const result = await merge(context, { ...options, ref: task.id });
    const { name, landed, base, commit } = result;
    if (!options.json)
      print(`${name} ${landed ? 'landed' : 'would land'} on ${base} as ${commit.slice(0, 7)}`);
    return result;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    process.exitCode = report(error);
    const { code, message, fault } = error;
    const handed_back = await tellAgent(context, task, error, options);
    const { name, repository, base } = task;
    const nothing = { commit: null, landed: false, removed: false };
    return { name, repo: repository.name, base, ...nothing, handed_back, error: { code, message, fault } };
  }
}

async function tellAgent(
  context: Context,
  task: Task,
  failure: Failure,
  { handback }: Options,
): Promise<boolean> {
  const { fault, message, details } = failure;
  if (fault !== 'task' || !handback) {
    const said = handback
      ? `Nothing was handed back to ${task.name}: this is no conflict or failed check.`
      : handBackHint(task, failure);
    if (said) note(said);
    return false;
  }
  try {
    await handBack(context, { ref: task.id, message, details });
    note(`Handed back to the agent of ${task.name}.`);
    return true;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    warn(`Could not hand ${task.name} back. ${error.message}`);
    return false;
  }
}
