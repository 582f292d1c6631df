import * as z from 'zod/mini';
import { stopIfCancelled, uninterrupted } from '../host/caller.ts';
import { tellWatcher } from '../sessions/inbox/wake.ts';
import { sessionsNow } from '../tasks/busy.ts';
import { withTask } from '../tasks/lock.ts';
import { logEvent } from '../tasks/log.ts';
import { updateTask } from '../tasks/update.ts';
import { closeWindow } from '../tasks/window.ts';
import { callOffLanding } from './auto/request.ts';
import { refSchema, useCase } from './context.ts';
import { anywhere } from './hosts/anywhere.ts';
import { findTask } from './refs.ts';

/** Ends a task's agent and closes its window. It keeps its files, and asks for nothing until it is opened again. */
export const park = anywhere(
  { name: 'park', withdraws: true },
  useCase(
    { input: z.object({ ref: refSchema }), result: z.object({ name: z.string(), repo: z.string() }) },
    async (context, { ref }) => {
      const { note } = context.progress;
      const found = await findTask(context, ref);
      // A hand-back would start its agent again.
      await callOffLanding(context, found);
      return withTask(found, 'park', async (task) => {
        const sessions = await sessionsNow();
        stopIfCancelled();
        await uninterrupted(async () => {
          await updateTask(task, () => ({ parked: true }));
          const closeOwnPane = await closeWindow(task, sessions, note);
          await closeOwnPane();
        });
        if (!task.parked) logEvent(task, { type: 'parked' });
        tellWatcher();
        return { name: task.name, repo: task.repository.name };
      });
    },
  ),
);
