import { isDeepStrictEqual } from 'node:util';
import { withLock } from '../store/lock.ts';
import { saveRecord } from '../store/write.ts';
import { reloadTask, type Task, taskPath } from './record.ts';

export function saveTask(task: Task): void {
  saveRecord(taskPath(task), task);
}

/** Changes the record as it is now, which the watcher may have written meanwhile. A removed task stays removed. */
export function updateTask(task: Task, change: (stored: Task) => Partial<Task>): Promise<void> {
  return withLock('tasks', async () => {
    const stored = reloadTask(task);
    const changed = stored && { ...stored, ...change(stored) };
    if (changed && !isDeepStrictEqual(changed, stored)) saveTask(changed);
  });
}
