import { Option } from 'commander';
import { landWhenReady, withdrawLanding } from '../../app/auto/request.ts';
import type { Context } from '../../app/context.ts';
import { handBackHint, tryHandingBack } from '../../app/hand-back.ts';
import { merge, tasksToMerge } from '../../app/merge.ts';
import { keysOf } from '../../app/refs.ts';
import { type Synced, sync } from '../../app/sync.ts';
import { STRATEGIES } from '../../config/defaults.ts';
import { Failure } from '../../errors.ts';
import { stopIfCancelled, untilInterrupted } from '../../host/caller.ts';
import type { MergeOptions, Task } from '../../tasks/record.ts';
import { carefully, commandContext, type SharedOptions } from '../context.ts';
import { define } from '../define.ts';
import { note, print, printJson, printResult, report } from '../output.ts';

interface Options extends SharedOptions, MergeOptions {
  auto?: boolean;
  dryRun?: boolean;
  ready?: boolean;
  handback?: boolean;
}

const NONE_READY = 'No task is ready. See how they stand with: ad ls --git';

export const mergeCommand = define(
  'merge',
  'Test tasks on their base, land them in order, and remove them',
  'ad merge login',
  'ad merge login search --auto --push',
  'ad merge --ready --handback',
  'ad merge login --strategy squash -m "feat: add login"',
)
  .alias('land')
  .argument('[refs...]', 'the tasks, in order; left out, that of this directory')
  .addOption(
    new Option('--strategy <strategy>', 'how the commits land; left out, the setting, else rebase').choices(
      STRATEGIES,
    ),
  )
  .option('-m, --message <message>', 'commit what is uncommitted; with squash, also the message that lands')
  .option('--push', 'fetch first, and push the tested commit before the base moves')
  .option('--no-push', 'do not push, whatever merge.push says')
  .addOption(
    new Option('--auto', 'return at once; land when the agent is done, and hand failures back').conflicts(
      'dryRun',
    ),
  )
  .addOption(new Option('--no-auto', 'withdraw that, and land nothing'))
  .option('--ready', 'land those of the named tasks, or of this repository, that are ready')
  .option('--handback', "send a conflict or the failing output to the task's agent")
  .option('--keep', 'keep the task after it has landed')
  .option('--dry-run', 'check, build and test, but land nothing')
  .option('--json', 'print what became of each task as JSON')
  .action((refs: string[], options: Options) =>
    untilInterrupted(async () => {
      const context = commandContext(options);
      if (options.auto !== undefined) return changeAuto(context, refs, options);
      const results: object[] = [];
      try {
        for await (const task of tasksToMerge(context, refs, options.ready)) {
          results.push(await mergeOne(context, task, options));
          stopIfCancelled();
        }
      } finally {
        if (options.json) printJson(results);
      }
      if (results.length === 0) note(NONE_READY);
    }),
  );

/** Later tasks go on after a failure. */
async function mergeOne(context: Context, task: Task, options: Options): Promise<object> {
  try {
    const result = await merge(context, { ...options, ref: task.id });
    const { name, landed, pushed, base, commit } = result;
    if (!options.json)
      print(
        `${name} ${landed ? 'landed' : 'would land'} on ${base} as ${commit.slice(0, 7)}${pushed ? ', and is pushed' : ''}`,
      );
    return result;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    process.exitCode = report(error);
    const { code, message, fault } = error;
    const hint = !options.handback && handBackHint(task, error);
    if (hint) note(hint);
    const handed_back = options.handback === true && (await tryHandingBack(context, task, error));
    const { name, repository, base } = task;
    const nothing = { commit: null, landed: false, pushed: false, removed: false };
    return { name, repo: repository.name, base, ...nothing, handed_back, error: { code, message, fault } };
  }
}

async function changeAuto(context: Context, named: string[], options: Options): Promise<void> {
  const refs: string[] = [];
  if (named.length > 0 && !options.ready) refs.push(...(await keysOf(context, named)));
  else for await (const { id } of tasksToMerge(context, named, options.ready)) refs.push(id);
  const results = options.auto ? await landWhenReady(context, { ...options, refs }) : [];
  if (!options.auto) for (const ref of refs) results.push(await withdrawLanding(context, { ref }));
  printResult(options, results, () =>
    results.map(({ name, auto }) =>
      auto ? `${name} will land when it can` : `${name} will not land by itself`,
    ),
  );
  if (results.length === 0) note(NONE_READY);
  else if (options.auto) note('To follow that: ad ls, or ad log --follow');
}

export const syncCommand = define(
  'sync',
  'Fetch, fast-forward the base, and rebase the tasks that are idle and clean',
  'ad sync',
  'ad sync login --handback',
)
  .argument('[refs...]', 'the tasks; left out, all of this repository')
  .option('--handback', "ask a task's agent to settle its conflict")
  .option('--json', 'print what became of each base and task as JSON')
  .action(async (refs: string[], options: SharedOptions & { handback?: boolean }) => {
    const result = await carefully(sync, { ...options, refs }, options);
    printResult(options, result, describeSync);
    for (const { error } of [...result.bases, ...result.tasks])
      if (error) process.exitCode = report(new Failure(error.message, error));
  });

function describeSync({ bases, tasks }: Synced): string[] {
  const OF_BASE = {
    moved: 'is fast-forwarded',
    current: 'is up to date',
    no_upstream: 'has no upstream',
    failed: 'is as it was',
  };
  return [
    ...bases.map(({ base, outcome }) => `${base} ${OF_BASE[outcome]}`),
    ...tasks.map(({ name, base, outcome, reason }) => {
      const said = {
        rebased: `rebased onto ${base}`,
        current: 'up to date',
        skipped: `skipped: ${reason}`,
        failed: 'as it was',
      };
      return `${name} is ${said[outcome]}`;
    }),
  ];
}
