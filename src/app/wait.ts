import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { type Board, loadBoard } from '../board/load.ts';
import { resolveRow } from '../board/resolve.ts';
import type { Row } from '../board/rows.ts';
import { Failure } from '../errors.ts';
import { stopIfCancelled } from '../host/caller.ts';
import { follow, followAll, hasSettled } from '../sessions/control/follow.ts';
import { isSetupFailure } from '../sessions/setup-failure.ts';
import { isCurrentPane } from '../tmux/here.ts';
import { type Context, flagSchema, useCase } from './context.ts';
import { requireRow, withMeantSession } from './refs.ts';
import { checkpointed, describe, timeout, waited } from './talk.ts';

const QUEUE_POLL_MS = 250;

/** Waits until each has stopped working, or with `any` the first, or until the time is up. */
export const wait = useCase(
  { input: z.object({ refs: z.array(z.string()), timeout, any: flagSchema }), result: z.array(waited) },
  async (context, { refs, timeout: seconds, any }) => {
    const deadline = performance.now() + seconds * 1000;
    const board = await onceStarted(context, refs, deadline, any);
    const shown = any && refs.length === 0 ? requireWorking(board.rows) : [];
    if (shown.length === 0)
      for (const ref of refs.length > 0 ? refs : [undefined])
        shown.push(await requireRow(context, board, ref));
    // A set-up that has failed is no agent, and yet is what the wait comes to.
    const rows = shown.map((row) =>
      row.session && isSetupFailure(row.session) ? row : withMeantSession(row, board),
    );
    if (any) return waitForFirst(context, rows, deadline - performance.now());
    const results: z.infer<typeof waited>[] = [];
    for (const row of rows) {
      const { session } = row;
      const settled = !session || (hasSettled(session) && results.length === 0);
      results.push(
        describe(row, settled ? session : await follow(session, hasSettled, deadline - performance.now())),
      );
      await checkpointed(context, row);
    }
    return results;
  },
);

/** A queued task is waited for too, until it has started or cannot. With `any`, until one is no longer at work. */
async function onceStarted(context: Context, refs: string[], deadline: number, any = false): Promise<Board> {
  for (;;) {
    const board = await loadBoard(context.progress.warn, { inspect: true });
    const rows = refs.map((ref) => resolveRow(board, ref));
    const isComing = ({ key, wait, session }: Row) =>
      wait
        ? !wait.needsUser
        : !session && board.queue?.items.some(({ task, problem }) => task.id === key && !problem);
    const hasStopped = (row: Row) => !isComing(row) && (!row.session || hasSettled(row.session));
    if (!rows.some(isComing) || (any && rows.some(hasStopped)) || performance.now() >= deadline) return board;
    stopIfCancelled();
    await sleep(QUEUE_POLL_MS);
  }
}

function requireWorking(rows: Row[]): Row[] {
  const working = rows.filter(
    ({ session }) =>
      session && !hasSettled(session) && !isCurrentPane(session.tmux_server, session.tmux_pane_id),
  );
  if (working.length > 0) return working;
  throw new Failure('No session is at work.', { code: 'not_found', hint: 'See what there is with: ad ls' });
}

/** Of several that have stopped, it is the one that did so first. If the time runs out, it is all of them. */
async function waitForFirst(
  context: Context,
  all: Row[],
  timeoutMs: number,
): Promise<z.infer<typeof waited>[]> {
  const unstarted = all.find(({ session, wait }) => !session && (wait?.needsUser ?? true));
  if (unstarted) return [describe(unstarted, undefined)];
  const rows = all.filter(({ session }) => session);
  const sessions = await followAll(
    rows.flatMap(({ session }) => session ?? []),
    (now) => now.some(hasSettled),
    timeoutMs,
  );
  const [first] = sessions.filter(hasSettled).sort((a, b) => a.since.localeCompare(b.since));
  const row = first && rows[sessions.indexOf(first)];
  if (!row)
    return all.map((each) => ({ ...describe(each, sessions[rows.indexOf(each)]), outcome: 'timed out' }));
  await checkpointed(context, row);
  return [describe(row, first)];
}
