import * as z from 'zod/mini';
import { withMergeLock } from '../checks/clean-checkout.ts';
import { describeError, Failure } from '../errors.ts';
import { onBehalfOf } from '../host/caller.ts';
import { keptEnvironment } from '../tasks/environment.ts';
import { markChildrenIfLanded } from '../tasks/landing/children.ts';
import { childrenToMove, restackAll } from '../tasks/landing/rebase.ts';
import { parentOf } from '../tasks/landing/stacks.ts';
import { followMerge } from '../tasks/pull-requests/merged.ts';
import { loadTasks, type Task } from '../tasks/record.ts';
import { type Context, useCase } from './context.ts';
import { findTask } from './refs.ts';

/** Moves the children of a task that has landed. It waits for no merge, since the watcher can do it afterwards. */
export async function moveChildren({ progress: { note } }: Context, parent: Task): Promise<void> {
  const children = childrenToMove(parent);
  if (children.length === 0) return;
  const giveUp = () => {
    throw new Failure(`The children of ${parent.name} will be moved in the background.`);
  };
  await withMergeLock(parent.repository, () => restackAll(children, note), giveUp).catch((error) =>
    note(describeError(error)),
  );
}

/** For the watcher: moves a task that has yet to follow its parent, which may have been merged on GitHub. */
export const followParent = useCase(
  { input: z.object({ ref: z.string() }), result: z.void() },
  async (context, { ref }) => {
    const { note, warn } = context.progress;
    const task = await findTask(context, ref);
    // Fetching and signing may need the user's own.
    await onBehalfOf({ ...context, env: (await keptEnvironment(task, 'agent')) ?? context.env }, async () => {
      const parent = parentOf(task, loadTasks(warn));
      if (parent) await followMerge(parent);
      if (parent && !parent.merged_head && !task.restack_onto && !(await markChildrenIfLanded(parent)))
        return;
      if (await withMergeLock(task.repository, () => restackAll([task], note)))
        throw new Failure(`${task.name} is in use.`, { code: 'busy' });
    });
  },
);
