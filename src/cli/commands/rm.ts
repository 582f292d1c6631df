import { loadBoard } from '../../board/load.ts';
import { requireTask } from '../../board/resolve.ts';
import { removeTask } from '../../tasks/removal/remove.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { note, print, warn } from '../output.ts';
import { requireRow } from '../refs.ts';

export const command = define(
  'rm',
  'Remove a task, unless work would be lost',
  'ad rm login',
  'ad rm login --force',
)
  .description(
    "Stop a task's agent, and remove its window, worktree and branch. It refuses if anything is uncommitted or unmerged.",
  )
  .argument('[ref]', REF_OR_HERE)
  .option('-f, --force', 'save uncommitted and unmerged work for "ad undo", and go ahead')
  .action(async (ref: string | undefined, { force }: { force?: boolean }) => {
    const board = await loadBoard(warn);
    const task = requireTask(await requireRow(board, ref));
    await removeTask(task, { sessions: board.sessions, force, note });
    print(`Removed ${task.name}. To bring it back: ad undo ${task.name}`);
  });
