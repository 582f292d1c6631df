import { tellWatcher } from '../../sessions/inbox/wake.ts';
import { withLock } from '../../store/lock.ts';
import { withTaskLock } from '../lock.ts';
import { logEvent } from '../log.ts';
import { reloadTask, type Task } from '../record.ts';
import { forgetEnvironmentIfUnused } from './environment.ts';
import { type Queued, reloadQueued, saveQueued, setAside } from './record.ts';

/** A start takes this long at most, in all but the largest repositories. */
export const STARTING_MS = 60_000;

/** Changes the record as it is now. One that has started or gone stays so. */
export function updateQueued(task: Task, change: (stored: Queued) => Partial<Queued>): Promise<void> {
  return withLock('tasks', async () => {
    const stored = reloadQueued(task);
    if (stored) saveQueued({ ...stored, ...change(stored) });
  });
}

/** False if it is not queued, or has just started. */
async function ifQueued(
  task: Task,
  command: string,
  work: (queued: Queued) => Promise<void>,
): Promise<boolean> {
  if (!reloadQueued(task)) return false;
  const onCurrent = async () => {
    const queued = reloadTask(task) ? undefined : reloadQueued(task);
    if (queued) await work(queued);
    return queued !== undefined;
  };
  return withTaskLock(task, command, onCurrent, STARTING_MS).finally(tellWatcher);
}

export function changeQueued(task: Task, change: Partial<Task>, check?: () => void): Promise<boolean> {
  return ifQueued(task, 'new', () =>
    updateQueued(task, (stored) => {
      check?.();
      return { task: { ...stored.task, ...change }, problem: change.name ? undefined : stored.problem };
    }),
  );
}

export function removeQueued(task: Task): Promise<boolean> {
  return ifQueued(task, 'rm', async (queued) => {
    await withLock('tasks', async () => setAside(queued));
    logEvent(task, { type: 'removed' });
    await forgetEnvironmentIfUnused(queued);
  });
}
