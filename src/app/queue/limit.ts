import * as z from 'zod/mini';
import { withTaskLock } from '../../tasks/lock.ts';
import { logEvent } from '../../tasks/log.ts';
import { useCase } from '../context.ts';
import { findRowAnywhere } from '../refs.ts';
import { tellAgentOf } from '../tell.ts';

const GO_ON = 'The usage limit that stopped you has ended. Go on from where you were.';

/** For the watcher: tells an agent that nobody is watching that its usage limit is over. */
export const continueAfterLimit = useCase(
  { input: z.object({ ref: z.string() }), result: z.void() },
  async (context, { ref }) => {
    const { task, session } = await findRowAnywhere(context, ref);
    if (!task) return;
    await withTaskLock(task, 'send', async () => {
      // The job of a watcher that was killed may just have told it.
      const { resumes_at } = (await findRowAnywhere(context, ref)).session ?? {};
      if (!resumes_at || resumes_at !== session?.resumes_at || Date.parse(resumes_at) > Date.now()) return;
      await tellAgentOf(context, task, GO_ON);
      logEvent(task, { type: 'continued' });
    });
  },
);
