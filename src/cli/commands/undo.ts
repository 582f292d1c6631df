import { loadProject } from '../../config/load.ts';
import { Failure } from '../../errors.ts';
import { setupSteps } from '../../tasks/creation/setup.ts';
import { loadRemovedTasks, type RemovedTask } from '../../tasks/removal/removed.ts';
import { restoreTask } from '../../tasks/removal/undo.ts';
import { age } from '../../text/age.ts';
import { oneLine, plain } from '../../text/plain.ts';
import { define } from '../define.ts';
import { note, notesOnly, print, printJson, warn } from '../output.ts';

export const command = define(
  'undo',
  'Bring back a removed task, with all its work',
  'ad undo',
  'ad undo login',
  'ad undo --list',
)
  .argument('[name]', 'a task or repo/task; left out, the last one removed')
  .option('--list', 'only list the removed tasks, which are kept for 30 days')
  .option('--json', 'with --list, print them as JSON')
  .action(async (name: string | undefined, { list, json }: { list?: boolean; json?: boolean }) => {
    const kept = loadRemovedTasks(warn);
    if (list) return json ? printJson(kept.map(asJson)) : show(kept);
    const removed = kept.find(({ task }) =>
      [undefined, task.name, `${task.repository.name}/${task.name}`].includes(name),
    );
    if (!removed) {
      throw new Failure(name ? `No removed task is called "${name}".` : 'No removed task is kept.', {
        hint: 'See what is kept with: ad undo --list',
      });
    }
    const project = await loadProject(removed.task.repository, warn);
    const task = await restoreTask(project, removed, notesOnly);
    print(`${task.name} is back in ${task.directory}`);
    const steps = task.fork ? [] : await setupSteps(project, task.directory);
    if (steps.length > 0)
      note(`What the set-up made was not kept. To make it again, run there: ${plain(steps.join(' && '))}`);
    note(`To open it with its agent: ad resume ${task.name}`);
  });

function asJson({ task, removed_at }: RemovedTask): object {
  return {
    name: task.name,
    repo: task.repository.name,
    branch: task.branch,
    directory: task.directory,
    removed_at,
  };
}

function show(kept: RemovedTask[]): void {
  if (kept.length === 0) note('No removed task is kept.');
  for (const { task, removed_at } of kept) {
    print(`${oneLine(task.repository.name)}/${task.name}  removed ${age(removed_at, Date.now())} ago`);
  }
}
