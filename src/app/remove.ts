import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { loadBoard } from '../board/load.ts';
import { requireTask } from '../board/resolve.ts';
import { Cancelled, Failure } from '../errors.ts';
import { stopIfCancelled } from '../host/caller.ts';
import { pruneSessions } from '../sessions/prune.ts';
import { busySession, sessionsNow } from '../tasks/busy.ts';
import { isLanding } from '../tasks/landing/auto.ts';
import { withTask } from '../tasks/lock.ts';
import { removeQueued } from '../tasks/queue/change.ts';
import { reloadTask } from '../tasks/record.ts';
import { pruneTask } from '../tasks/removal/prune.ts';
import { removeTask } from '../tasks/removal/remove.ts';
import { removeRivals } from '../tasks/removal/rivals.ts';
import { requireRemovable } from '../tasks/removal/unsaved-work.ts';
import { hasLandedWork } from '../tasks/worktree-state.ts';
import { callOffLanding } from './auto/request.ts';
import { confirm, flagSchema, refSchema, useCase } from './context.ts';
import { findAnyRow, named, namesOf } from './refs.ts';
import { moveChildren } from './restack.ts';

const task = { name: z.string(), repo: z.string() };

export const remove = useCase(
  { input: z.object({ ref: refSchema, force: flagSchema }), result: z.object(task) },
  async (context, { ref, force }) => {
    const row = await findAnyRow(context, ref);
    const found = row.wait?.queued.task ?? requireTask(row);
    const { name, repository } = found;
    if (await removeQueued(found)) return { name, repo: repository.name };
    if (context.prompts && !force && busySession(found, await sessionsNow())) {
      // Nobody should be asked about a removal that would be refused anyway.
      if (existsSync(repository.commonDir)) await requireRemovable(found, {});
      if (!(await confirm(context, `The agent of ${name} is at work. Stop it, and remove the task?`)))
        throw new Cancelled();
    }
    if (force && isLanding(found)) await callOffLanding(context, found);
    await withTask(found, 'rm', async (current) =>
      removeTask(current, { sessions: await sessionsNow(), force, note: context.progress.note }),
    );
    await moveChildren(context, found);
    return { name, repo: repository.name };
  },
);

const pruned = z.object({
  dry_run: z.boolean(),
  removed: z.array(z.object({ ...named, base: z.string() })),
  skipped: z.array(z.object({ ...named, reason: z.string() })),
  sessions: z.array(z.string()),
});

/** Removes the tasks that have landed, and the records of sessions that are long dead. */
export const prune = useCase(
  { input: z.object({ dryRun: z._default(z.boolean(), false) }), result: pruned },
  async (context, { dryRun }) => {
    const { note, warn } = context.progress;
    const board = await loadBoard(warn);
    const result: z.infer<typeof pruned> = { dry_run: dryRun, removed: [], skipped: [], sessions: [] };
    for (const row of board.rows) {
      if (!row.task || !reloadTask(row.task)) continue;
      stopIfCancelled();
      try {
        if (!(await hasLandedWork(row.task))) continue;
        await withTask(row.task, 'prune', (current) => pruneTask(current, { dryRun, note }));
        if (!dryRun)
          await moveChildren(context, row.task).then(
            () => row.task && removeRivals(row.task, context.progress),
          );
        result.removed.push({ ...namesOf(row), base: row.task.base });
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        result.skipped.push({ ...namesOf(row), reason: [error.message, ...error.details].join(' ') });
      }
    }
    const sessions = pruneSessions(board.sessions, new Set(board.tasks.map(({ id }) => id)), { dryRun });
    return { ...result, sessions };
  },
);
