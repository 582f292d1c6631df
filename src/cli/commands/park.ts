import { park } from '../../app/park.ts';
import { rename } from '../../app/rename.ts';
import { carefully, type SharedOptions } from '../context.ts';
import { define, REF } from '../define.ts';
import { forEachRef } from '../each.ts';
import { printResult } from '../output.ts';

export const parkCommand = define(
  'park',
  'Put tasks aside: end their agents, and keep their files',
  'ad park login search',
)
  .description(
    'End the agents of tasks and close their windows. A parked task keeps its files, asks for nothing, and is not restored. "ad open" or "ad resume" brings it back with its conversation.',
  )
  .argument('[refs...]', 'the tasks; left out, that of this directory')
  .option('--json', 'print the result as JSON')
  .action((refs: string[], options: SharedOptions) =>
    forEachRef(
      refs,
      options,
      (context, ref) => park(context, { ref }),
      ({ name }) => `Parked ${name}. To go on with it: ad open ${name}`,
    ),
  );

export const renameCommand = define(
  'rename',
  'Rename a task, its window and its branch',
  'ad rename login sign-in',
)
  .description(
    'Rename a task and its window, and its branch if ad made that and it has not been pushed. Its folder stays where it is, and its agent carries on.',
  )
  .argument('<ref>', REF)
  .argument('<name>', '"Sign in" becomes sign-in')
  .option('--json', 'print the result as JSON')
  .action(async (ref: string, name: string, options: SharedOptions) =>
    printResult(
      options,
      await carefully(rename, { ref, name }, options),
      (task) => `${task.former_name} is now ${task.name}, on ${task.branch}`,
    ),
  );
