import { namesOf, requireRow } from '../../app/refs.ts';
import { loadBoard } from '../../board/load.ts';
import { Failure } from '../../errors.ts';
import type { SharedOptions } from '../context.ts';
import { commandContext } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { printResult, warn } from '../output.ts';

export const command = define('path', "Print the path of a task's worktree", 'cd "$(ad path login)"')
  .argument('[ref]', REF_OR_HERE)
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, options: SharedOptions) => {
    const row = await requireRow(commandContext(), await loadBoard(warn), ref);
    const directory = row.task?.directory ?? row.session?.directory;
    if (!directory) throw new Failure(`${row.label} has not said where it runs.`);
    printResult(options, { ...namesOf(row), directory }, () => directory);
  });
