import { requireRow } from '../../app/refs.ts';
import { focus } from '../../board/focus.ts';
import { loadBoard } from '../../board/load.ts';
import { commandContext } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { warn } from '../output.ts';

export const command = define('open', "Go to a task's pane", 'ad open login')
  .argument('[ref]', REF_OR_HERE)
  .action(async (ref: string | undefined) =>
    focus(await requireRow(commandContext(), await loadBoard(warn), ref)),
  );
