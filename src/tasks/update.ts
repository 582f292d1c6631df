import { isDeepStrictEqual } from 'node:util';
import { withLock } from '../store/lock.ts';
import { saveRecord } from '../store/write.ts';
import { reloadTask, type Task, taskPath } from './record.ts';

export function saveTask(task: Task): void {
  saveRecord(taskPath(task), task);
}

/** Changes the record as it is now, which the watcher may have written meanwhile. A removed task stays removed. */
export function updateTask(task: Task, change: (stored: Task) => Partial<Task>): Promise<void> {
  return updateTasks([task], change);
}

export function updateTasks(
  tasks: Task[],
  change: (stored: Task, index: number) => Partial<Task>,
): Promise<void> {
  return withLock('tasks', async () => {
    for (const [index, stored] of tasks.map(reloadTask).entries()) {
      const changed = stored && { ...stored, ...change(stored, index) };
      if (changed && !isDeepStrictEqual(changed, stored)) saveTask(changed);
    }
  });
}
