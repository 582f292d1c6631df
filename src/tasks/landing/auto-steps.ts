import { brief } from '../../sessions/rules/change.ts';
import { logEvent } from '../log.ts';
import type { Auto, Task } from '../record.ts';
import { updateTask } from '../update.ts';

/** Notes how far a task's automatic landing has got. False if that has been withdrawn, or asked for anew. */
export async function updateAuto(task: Task, change: Partial<Auto>): Promise<boolean> {
  let isCurrent = false;
  await updateTask(task, ({ auto: before }) => {
    if (!before || before.id !== task.auto?.id) return {};
    isCurrent = true;
    const auto = {
      ...before,
      ...change,
      ...(change.step === 'stopped' && { stopped_at: new Date().toISOString() }),
    };
    const { step, reason } = auto;
    // A hand-back is logged once it has been sent.
    if (step !== 'handed_back' && (step !== before.step || reason !== before.reason))
      logEvent(task, { type: 'landing', step, reason: reason && brief(reason) });
    return { auto };
  });
  return isCurrent;
}
