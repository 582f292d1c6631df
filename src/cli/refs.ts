import type { Board } from '../board/load.ts';
import { wordFor } from '../board/looks.ts';
import { resolveRow, rowHere } from '../board/resolve.ts';
import type { Row } from '../board/rows.ts';
import { Misuse } from '../errors.ts';
import { askChoice, canAsk } from './ask.ts';

/** The row that was named, else that of the current directory, else the one that the user picks. */
export async function requireRow(board: Board, ref: string | undefined): Promise<Row> {
  const row = ref === undefined ? rowHere(board) : resolveRow(board, ref);
  if (row) return row;
  if (canAsk() && board.rows.length > 0) {
    const options = board.rows.map(({ key, label, state }) => ({ value: key, label, hint: wordFor(state) }));
    const key = await askChoice('Which one?', options);
    const chosen = board.rows.find((each) => each.key === key);
    if (chosen) return chosen;
  }
  throw new Misuse("Name a task: this directory is in no task's worktree.", {
    hint: 'See the tasks with: ad ls',
  });
}
