import { listRemoved, undo } from '../../app/remove.ts';
import { age } from '../../text/age.ts';
import { oneLine, plain } from '../../text/plain.ts';
import type { SharedOptions } from '../context.ts';
import { commandContext } from '../context.ts';
import { define } from '../define.ts';
import { note, printResult } from '../output.ts';
import { carefully } from '../steps.ts';

export const command = define(
  'undo',
  'Bring back a removed task, with all its work',
  'ad undo',
  'ad undo login',
  'ad undo --list',
)
  .argument('[name]', 'a task or repo/task; left out, the last one removed')
  .option('--list', 'only list the removed tasks, which are kept for 30 days')
  .option('--json', 'print the task, or the list, as JSON')
  .action(async (name: string | undefined, options: SharedOptions & { list?: boolean }) => {
    if (options.list) return list(options);
    const task = await carefully(undo, { name }, options);
    printResult(options, task, () => `${task.name} is back in ${task.directory}`);
    if (task.setup.length > 0)
      note(
        `What the set-up made was not kept. To make it again, run there: ${plain(task.setup.join(' && '))}`,
      );
    note(`To open it with its agent: ad resume ${task.name}`);
  });

async function list(options: SharedOptions): Promise<void> {
  const kept = await listRemoved(commandContext(options), {});
  if (kept.length === 0 && !options.json) note('No removed task is kept.');
  printResult(options, kept, () =>
    kept.map(
      ({ repo, name, removed_at }) => `${oneLine(repo)}/${name}  removed ${age(removed_at, Date.now())} ago`,
    ),
  );
}
