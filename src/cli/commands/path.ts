import { requireRow } from '../../app/refs.ts';
import { loadBoard } from '../../board/load.ts';
import { Failure } from '../../errors.ts';
import { commandContext } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { print, warn } from '../output.ts';

export const command = define('path', "Print the path of a task's worktree", 'cd "$(ad path login)"')
  .argument('[ref]', REF_OR_HERE)
  .action(async (ref: string | undefined) => {
    const { task, session, label } = await requireRow(commandContext(), await loadBoard(warn), ref);
    const directory = task?.directory ?? session?.directory;
    if (!directory) throw new Failure(`${label} has not said where it runs.`);
    print(directory);
  });
