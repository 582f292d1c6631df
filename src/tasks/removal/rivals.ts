import { describeError, Failure } from '../../errors.ts';
import { sessionsNow } from '../busy.ts';
import { withTask } from '../lock.ts';
import type { Progress } from '../progress.ts';
import { removeQueued } from '../queue/change.ts';
import { loadQueued } from '../queue/record.ts';
import { loadTasks, rivalsOf, type Task } from '../record.ts';
import { removeTask } from './remove.ts';

/** Once one try at a job has landed, the others are put where `ad undo` finds them. */
export async function removeRivals(winner: Task, { note, warn }: Progress): Promise<void> {
  if (!winner.rivals) return;
  const all = new Map(
    [...loadQueued(warn).map(({ task }) => task), ...loadTasks(warn)].map((task) => [task.id, task]),
  );
  for (const rival of rivalsOf(winner, [...all.values()])) {
    try {
      if (!(await removeQueued(rival)))
        await withTask(rival, 'rm', async (task) =>
          removeTask(task, { sessions: await sessionsNow(), force: true, note }),
        );
      note(`Removed its rival ${rival.name}. To bring it back: ad undo ${rival.name}`);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      warn(`Its rival ${rival.name} is kept. ${describeError(error)}`);
    }
  }
}

/** Whichever was ready first would win, and remove the others. `landing` are on their way already. */
export function requireNoRivals(tasks: Task[], landing: Task[] = []): void {
  for (const task of tasks) {
    const [rival] = rivalsOf(task, [...tasks, ...landing]);
    if (rival)
      throw new Failure(`${task.name} and ${rival.name} are rivals, of which only one can land.`, {
        hint: `To choose: ad compare ${task.rivals?.name}`,
      });
  }
}
