import * as z from 'zod/mini';
import { loadExpenses } from '../../board/cost.ts';
import { placeOf } from '../../board/focus.ts';
import { type Board, loadBoard } from '../../board/load.ts';
import { loadProject } from '../../config/load.ts';
import { Cancelled, describeError, Failure, hasCode } from '../../errors.ts';
import { onBehalfOf, stopIfCancelled } from '../../host/caller.ts';
import { dayOf } from '../../sessions/cost/days.ts';
import { totalOf } from '../../sessions/cost/totals.ts';
import { tellWatcher } from '../../sessions/inbox/wake.ts';
import { isLinkFailure } from '../../ssh/connection.ts';
import { withLock } from '../../store/lock.ts';
import { requireBase } from '../../tasks/creation/plan.ts';
import { keepEnvironment } from '../../tasks/environment.ts';
import { windowOnto } from '../../tasks/hosts/window.ts';
import { diverged, startingPoint } from '../../tasks/landing/upstream.ts';
import { withTaskLock } from '../../tasks/lock.ts';
import { STARTING_MS, updateQueued } from '../../tasks/queue/change.ts';
import { environmentOf, forgetEnvironmentIfUnused } from '../../tasks/queue/environment.ts';
import { noteQueued } from '../../tasks/queue/list.ts';
import { forgetQueued, promptOf, type Queued, reloadQueued, saveSpent } from '../../tasks/queue/record.ts';
import { isRemote, loadTasks, reloadTask, type Task } from '../../tasks/record.ts';
import { updateTask } from '../../tasks/update.ts';
import { panesOfTask } from '../../tasks/window.ts';
import { loadServer } from '../../tmux/panes.ts';
import { type Context, recoverIfNeeded, refSchema, useCase } from '../context.ts';
import { findAnyRow, findRowAnywhere } from '../refs.ts';
import { chooseAgent, existingWork, finishStart, startTask, type Wish } from '../start.ts';
import { sessionsOf } from '../tell.ts';
import { hasLandedAndGone, settleDependencies } from './after.ts';

// A task's queue record goes only once its agent has been launched. So wherever a start is killed, the next one
// finds no task, a task with no agent, or nothing left to do.

/** For the watcher: starts what is due, oldest first, with a fresh look before each. */
export const runQueue = useCase({ input: z.object({}), result: z.void() }, (context) =>
  withLock('queue', async () => {
    const { warn } = context.progress;
    // Another run may have been killed while this one waited for the lock.
    await recoverIfNeeded(context);
    let board = await loadBoard(warn);
    const isBegun = ({ task }: Queued) => board.tasks.some(({ id }) => id === task.id);
    const isReachable = ({ task }: Queued) =>
      !board.tasks.find(({ id }) => id === task.id)?.on_host?.offline_since;
    for (const queued of board.queue?.items.filter(isBegun).filter(isReachable) ?? [])
      await tryStarting(context, queued);
    if (await settleDependencies(board)) board = await loadBoard(warn);
    for (const tried = new Set<string>(); ; board = await loadBoard(warn)) {
      stopIfCancelled();
      const { queued: due, host } =
        board.rows.find(({ key, wait }) => wait?.isDue && !tried.has(key))?.wait ?? {};
      if (!due) return;
      tried.add(due.task.id);
      if (!isOverBudget(context, board, due)) await tryStarting(context, due, host);
    }
  }),
);

function isOverBudget({ progress }: Context, board: Board, { limits }: Queued): boolean {
  const budget = limits.day_usd ?? board.queue?.settings.budget?.day_usd;
  if (budget === undefined) return false;
  const today = dayOf(Date.now());
  const spent =
    totalOf(loadExpenses(board, progress.warn).filter(({ charge }) => dayOf(charge.at) === today)).cost_usd ??
    0;
  saveSpent(today, spent);
  return spent > budget;
}

/** Never leaves it due, so that nothing is tried without end. */
async function tryStarting(context: Context, queued: Queued, host?: string): Promise<void> {
  const env = await environmentOf(queued);
  if (!env) return updateQueued(queued.task, () => ({ needs_restore: true }));
  const asQueued = { ...context, env, directory: queued.task.repository.root };
  await onBehalfOf(asQueued, () => start(asQueued, queued.task, host)).catch(async (error) => {
    if (error instanceof Cancelled) throw error;
    // It then waits for its host.
    if (hasCode(error, 'locked') || isLinkFailure(error)) return;
    await updateQueued(queued.task, () => ({ problem: describeError(error) }));
  });
}

async function start(context: Context, draft: Task, host: string | undefined): Promise<void> {
  await withTaskLock(
    draft,
    'new',
    async () => {
      const queued = reloadQueued(draft);
      if (!queued) return;
      if (queued.item) noteQueued(queued.item);
      const begun = reloadTask(draft);
      const task = { ...queued.task, host: host ?? queued.task.host };
      if (!begun || begun.host || !(await hasAgent(begun))) await launch(context, { ...queued, task }, begun);
      await withLock('tasks', async () => forgetQueued(draft));
      await forgetEnvironmentIfUnused(queued);
    },
    STARTING_MS,
  );
  tellWatcher();
}

/** It also gets what the start had yet to note of its window. */
async function hasAgent(task: Task): Promise<boolean> {
  const server = await loadServer(undefined);
  const hasWindow = server && (await panesOfTask(task, server)).length > 0;
  if (!hasWindow && (await sessionsOf(task)).length === 0) return false;
  if (hasWindow)
    await Promise.all([
      updateTask(task, () => ({ tmux_socket: server.socket })),
      keepEnvironment(task, 'agent', server.socket),
    ]);
  return true;
}

async function launch(
  context: Context,
  { task, order, follows, needs_upstream }: Queued,
  begun: Task | undefined,
): Promise<void> {
  const { note, warn } = context.progress;
  const parent = loadTasks(warn).find(({ id }) => id === order.parent?.id);
  if (order.parent && !parent && !begun && !hasLandedAndGone(order.parent.id, { orRival: false }))
    throw new Failure('The task that it was to be stacked on was removed without landing.', {
      hint: `Bring that back with "ad undo", and then run: ad open ${task.name}`,
    });
  const wanted = order.parent ? (parent?.branch ?? order.parent.lands_on) : (order.base ?? task.base);
  const project = await loadProject(task.repository, warn, wanted);
  const agent = await chooseAgent(context, project, task.agent, task.host);
  const wish: Wish = {
    task: begun ?? { ...task, created_at: new Date().toISOString() },
    order,
    prompt: promptOf(task),
  };
  if (begun) return void (await finishStart(context, wish, { project, agent }));
  const base = await requireBase(project, wanted, note);
  // A pull request that it has waited for is on the upstream, and perhaps not yet here.
  if (follows && wanted === base.branch) {
    const { commit, divergedFrom } = await startingPoint({ repository: task.repository, base: wanted });
    if (needs_upstream && divergedFrom) throw diverged(wanted, divergedFrom);
    base.commit = commit;
  }
  await startTask(context, wish, {
    project,
    base,
    agent,
    existing: await existingWork(project, order, note),
  });
}

/** Starts a queued task out of turn. */
export const startNow = useCase(
  { input: z.object({ ref: refSchema }), result: z.object({ socket: z.string(), pane: z.string() }) },
  async (context, { ref }) => {
    const { wait, key, label } = await findAnyRow(context, ref);
    if (wait) {
      const { queued, after } = wait;
      if (after.length > 0) context.progress.warn(`${label} starts without the work of ${after.join(', ')}.`);
      const { TMUX, TMUX_PANE } = context.env;
      const kept = await environmentOf(queued);
      const env = kept ? { ...kept, ...(TMUX && { TMUX, TMUX_PANE }) } : context.env;
      const asQueued = { ...context, env, directory: queued.task.repository.root };
      await onBehalfOf(asQueued, () => start(asQueued, queued.task, wait.host));
    }
    const row = await findRowAnywhere(context, key);
    const place = isRemote(row.task) ? await windowOnto(row.task) : await placeOf(row);
    if (place) return place;
    throw new Failure(`${label} has started, and its window has closed again.`, {
      hint: `See why with: ad explain ${label}`,
    });
  },
);
