import { updateAccounts } from '../sessions/cost/accounts.ts';
import { type Expense, expensesOf } from '../sessions/cost/totals.ts';
import type { Warn } from '../store/read.ts';
import { loadRemovedTasks } from '../tasks/removal/removed.ts';
import type { Board } from './load.ts';

/** Every request of every session that was ever counted. */
export function loadExpenses({ tasks, sessions }: Board, warn: Warn): Expense[] {
  const removed = loadRemovedTasks(warn).map(({ task }) => task);
  const names = new Map([...removed, ...tasks].map((task) => [task.id, task]));
  return expensesOf(updateAccounts(sessions, names, warn));
}
