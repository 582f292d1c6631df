import { Option } from 'commander';
import { prune, remove } from '../../app/remove.ts';
import { listRemoved, purge, undo } from '../../app/undo.ts';
import { age } from '../../text/age.ts';
import { fit, widthOf } from '../../text/columns.ts';
import { count, oneLine, plain } from '../../text/plain.ts';
import { carefully, commandContext, type SharedOptions } from '../context.ts';
import { define, REFS_OR_HERE } from '../define.ts';
import { forEachRef } from '../each.ts';
import { note, printResult } from '../output.ts';

export const rmCommand = define(
  'rm',
  'Remove tasks, unless work would be lost',
  'ad rm login',
  'ad rm login search --force',
)
  .description(
    "Stop a task's agent, and remove its window, worktree and branch. It refuses if anything is uncommitted or unmerged, and at a terminal it asks before it stops an agent that is at work.",
  )
  .argument('[refs...]', REFS_OR_HERE)
  .option('-f, --force', 'save uncommitted and unmerged work for "ad undo", and go ahead')
  .option('--json', 'print the result as JSON')
  .action((refs: string[], options: SharedOptions & { force?: boolean }) =>
    forEachRef(
      refs,
      options,
      (context, ref) => remove(context, { ...options, ref }),
      ({ name }) => `Removed ${name}. To bring it back: ad undo ${name}`,
    ),
  );

export const undoCommand = define(
  'undo',
  'Bring back a removed task, with all its work',
  'ad undo',
  'ad undo login',
  'ad undo --list',
  'ad undo --purge login',
)
  .argument('[name]', 'a task, repo/task, or an id from --list; left out, the last one removed')
  .option('--list', 'only list the removed tasks, which are kept for 30 days')
  .addOption(
    new Option('--purge', 'erase the named one for good, or with no name all of them').conflicts('list'),
  )
  .option('--json', 'print the task, or the list, as JSON')
  .action(async (name: string | undefined, options: SharedOptions & { list?: boolean; purge?: boolean }) => {
    if (options.list) return listKept(options);
    if (options.purge) {
      const erased = await carefully(purge, { name }, options);
      const bytes = erased.reduce((sum, each) => sum + each.bytes, 0);
      return printResult(
        options,
        erased,
        () => `Erased ${count(erased.length, 'removed task')}, and freed ${sizeOf(bytes)}.`,
      );
    }
    const task = await carefully(undo, { name }, options);
    printResult(
      options,
      task,
      () =>
        `${task.name} is back ${task.queued ? 'in the queue' : task.host ? `on ${task.host}` : `in ${task.directory}`}`,
    );
    if (task.queued) return;
    if (task.setup.length > 0)
      note(
        `Installed dependencies were not kept. To get them again, run there: ${plain(task.setup.join(' && '))}`,
      );
    note(`To open it with its agent: ad resume ${task.name}`);
  });

async function listKept(options: SharedOptions): Promise<void> {
  const kept = await listRemoved(commandContext(options), {});
  if (kept.length === 0 && !options.json) note('No removed task is kept.');
  const labels = kept.map(({ repo, name }) => `${oneLine(repo)}/${name}`);
  const width = Math.max(0, ...labels.map(widthOf));
  printResult(options, kept, () =>
    kept.map(({ id, removed_at, bytes, landed }, at) =>
      [
        fit(labels[at] ?? '', width),
        `removed ${age(removed_at, Date.now()).padStart(3)} ago`,
        sizeOf(bytes).padStart(8),
        landed ? 'landed    ' : 'not landed',
        id,
      ].join('  '),
    ),
  );
}

function sizeOf(bytes: number): string {
  const power = Math.min(3, Math.max(1, Math.floor(Math.log10(bytes) / 3)));
  return `${(bytes / 1000 ** power).toFixed(power > 1 ? 1 : 0)} ${' kMG'[power]}B`;
}

export const pruneCommand = define(
  'prune',
  'Remove landed tasks, and records of long-dead sessions',
  'ad prune --dry-run',
  'ad prune',
)
  .option('--dry-run', 'say what would go, and remove nothing')
  .option('--json', 'print what was removed and what was skipped as JSON')
  .action(async (options: SharedOptions & { dryRun?: boolean }) => {
    const result = await carefully(prune, options, options);
    const { removed, skipped, sessions } = result;
    const verb = options.dryRun ? 'Would remove' : 'Removed';
    for (const { label, reason } of skipped) note(`Skipped ${label}. ${reason}`);
    printResult(options, result, () => [
      ...removed.map(({ label, base }) => `${verb} ${label}, which has landed on ${base}.`),
      ...(sessions.length > 0 ? [`${verb} the records of ${count(sessions.length, 'ended session')}.`] : []),
    ]);
    if (removed.length + sessions.length === 0 && !options.json) note('Nothing to prune.');
    if (removed.length > 0 && !options.dryRun) note('To bring a task back: ad undo <name>');
  });
