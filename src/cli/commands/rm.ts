import { loadBoard } from '../../board/load.ts';
import { requireTask } from '../../board/resolve.ts';
import { removeTask } from '../../tasks/remove.ts';
import { define, REF } from '../define.ts';
import { note, print, warn } from '../output.ts';
import { requireRow } from '../refs.ts';

export const command = define(
  'rm',
  "Remove a task's window, worktree and branch, unless work would be lost",
  'ad rm login',
)
  .argument('[ref]', REF)
  .option('-f, --force', 'save uncommitted and unmerged work for "ad undo", and go ahead')
  .action(async (ref: string | undefined, { force }: { force?: boolean }) => {
    const board = await loadBoard(warn);
    const task = requireTask(await requireRow(board, ref));
    await removeTask(task, { sessions: board.sessions, force, note });
    print(`Removed ${task.name}. To bring it back: ad undo ${task.name}`);
  });
