import * as z from 'zod/mini';
import { loadBoard } from '../board/load.ts';
import type { Row } from '../board/rows.ts';
import { flagSchema, query } from './context.ts';

/** The rows of the board, most urgent first. With `git`, each task has its merge status. */
export const list = query(
  z.object({ all: flagSchema, git: flagSchema }),
  async ({ progress }, { all, git }) => {
    const { rows, tasks, sessions } = await loadBoard(progress.warn, { all });
    if (!git) return rows;
    const { loadMergeStatuses } = await import('../tasks/merge-status/merge-status.ts');
    const mergeStatuses = await loadMergeStatuses(tasks, sessions, progress.warn);
    return rows.map((row): Row => ({ ...row, mergeStatus: row.task && mergeStatuses.get(row.task.id) }));
  },
);
