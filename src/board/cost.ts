import { loadUserSettings } from '../config/load.ts';
import { type Account, updateAccounts } from '../sessions/cost/accounts.ts';
import { type Expense, expensesOf } from '../sessions/cost/totals.ts';
import type { Warn } from '../store/read.ts';
import { loadRemovedTasks } from '../tasks/removal/removed.ts';
import type { Board } from './load.ts';

/** Reads what is new in these sessions' transcripts, and keeps it. */
export function countUsage({ tasks, sessions }: Board, warn: Warn): Account[] {
  const removed = loadRemovedTasks(warn).map(({ task }) => task);
  const names = new Map([...removed, ...tasks].map((task) => [task.id, task]));
  return updateAccounts(sessions, names, warn);
}

/** Every request of every session that was ever counted, at the user's prices as they are now. */
export function loadExpenses(board: Board, warn: Warn): Expense[] {
  return expensesOf(countUsage(board, warn), loadUserSettings(warn).prices ?? {});
}
