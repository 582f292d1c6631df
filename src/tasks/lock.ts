import { Failure } from '../errors.ts';
import { type Holder, withLock } from '../store/lock.ts';
import { reloadTask, type Task } from './record.ts';

/** Long enough for a command that is only finishing. */
const PATIENCE_MS = 3000;

/** One operation at a time on a task. `command` is what another is told that it ran into. */
export function withTaskLock<T>(
  { id, name }: Pick<Task, 'id' | 'name'>,
  command: string,
  work: () => Promise<T>,
  patienceMs = PATIENCE_MS,
): Promise<T> {
  const whileHeld = ({ pid, purpose }: Holder, waitedMs: number) => {
    if (waitedMs < patienceMs) return;
    throw new Failure(`"ad ${purpose}" is at work on ${name}, as process ${pid}.`, {
      code: 'locked',
      hint: 'Let that finish, or end it. Then try again.',
    });
  };
  return withLock(`task-${id}`, work, { purpose: command, whileHeld });
}

/** Does the work on the task as it is once no other operation has it. */
export function withTask<T>(
  found: Task,
  command: string,
  work: (task: Task) => Promise<T>,
  patienceMs?: number,
): Promise<T> {
  const onCurrent = () => {
    const task = reloadTask(found);
    if (!task) throw new Failure(`${found.name} has been removed already.`, { code: 'not_found' });
    return work(task);
  };
  return withTaskLock(found, command, onCurrent, patienceMs);
}
