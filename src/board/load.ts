import { loadSessions } from '../sessions/current.ts';
import { wakeWatcher } from '../sessions/inbox/wake.ts';
import type { Session } from '../sessions/record.ts';
import type { Warn } from '../store/read.ts';
import { loadTasks, type Task } from '../tasks/record.ts';
import { buildRows, type Row } from './rows.ts';

export interface Board {
  tasks: Task[];
  sessions: Session[];
  rows: Row[];
}

export async function loadBoard(warn: Warn, options?: { all?: boolean; inspect?: boolean }): Promise<Board> {
  const tasks = loadTasks(warn);
  const sessions = await loadSessions(tasks, warn, options);
  // After a restart of the machine there may be no session whose hook would start it.
  if (tasks.some((task) => task.pull_request?.state === 'open')) wakeWatcher();
  return { tasks, sessions, rows: buildRows(tasks, sessions, options) };
}
