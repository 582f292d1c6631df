import {
  latestRunsOf,
  passedOrFailed,
  type TestRun,
  type TestsOutcome,
  tasksInTests,
} from '../checks/records.ts';
import { messageOf } from '../errors.ts';
import { loadSessions } from '../sessions/current.ts';
import { wakeWatcher } from '../sessions/inbox/wake.ts';
import type { Session } from '../sessions/record.ts';
import type { Warn } from '../store/read.ts';
import { isUnhindered } from '../tasks/landing/auto.ts';
import { loadQueued, loadSpent } from '../tasks/queue/record.ts';
import type { Queue } from '../tasks/queue/waits.ts';
import { hasLostRepository, loadTasks, type Task } from '../tasks/record.ts';
import { buildRows, type Row } from './rows.ts';

export interface Board {
  tasks: Task[];
  sessions: Session[];
  rows: Row[];
  /** Nothing while it is empty. */
  queue?: Queue;
}

export async function loadBoard(warn: Warn, options?: { all?: boolean; inspect?: boolean }): Promise<Board> {
  // Before the tasks, so that one which starts meanwhile is not missed.
  const items = loadQueued(warn);
  const queue =
    items.length > 0
      ? { items, spent: loadSpent(), settings: (await import('../config/load.ts')).loadUserSettings(warn) }
      : undefined;
  let tasks = loadTasks(warn);
  // A repository's oldest task stands for all of them.
  const newestFirst = tasks.toSorted((a, b) => (a.created_at < b.created_at ? 1 : -1));
  const oldest = new Map(newestFirst.map((task) => [task.repository.commonDir, task]));
  if ([...oldest.values()].some(hasLostRepository)) {
    const { followMovedRepositories } = await import('../tasks/moved.ts');
    const hasFollowed = await followMovedRepositories(warn).catch((error) => warn(messageOf(error)));
    if (hasFollowed !== false) tasks = loadTasks(() => {});
  }
  const sessions = await loadSessions(tasks, warn, options);
  // After a restart of the machine there may be no session whose hook would start it.
  if (
    tasks.some(
      (task) => task.host || task.pull_request?.state === 'open' || isUnhindered(task, tasks, sessions),
    )
  )
    wakeWatcher();
  const rows = buildRows(tasks, sessions, { ...options, queue });
  if (rows.some(({ wait }) => wait && !wait.needsUser)) wakeWatcher();
  const runs = latestRunsOf(tasks);
  const inTests = tasksInTests();
  for (const row of rows)
    row.tests =
      inTests.has(row.key) || row.landing?.step === 'testing'
        ? 'running'
        : lastOutcome(row.task, runs.get(row.key));
  return { tasks, sessions, rows, queue };
}

/** A task on a host is tested there, and here when it lands, which has the last word on that commit. */
function lastOutcome(task: Task | undefined, run: TestRun | undefined): TestsOutcome {
  const isOfItsTip = run?.task_tip !== undefined && run.task_tip === task?.on_host?.tip;
  return (isOfItsTip ? undefined : task?.on_host?.tests) ?? passedOrFailed(run);
}
