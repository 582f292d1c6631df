import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { requireTask } from '../../board/resolve.ts';
import type { Row } from '../../board/rows.ts';
import { checkCommands } from '../../config/commands.ts';
import { loadProject } from '../../config/load.ts';
import { Failure } from '../../errors.ts';
import { judgeTrust } from '../../gates/rules/test.ts';
import { enforce } from '../../gates/verdict.ts';
import { tellWatcher } from '../../sessions/inbox/wake.ts';
import { isHosted } from '../../store/paths.ts';
import { isMergeTested, lintMessages } from '../../tasks/checks.ts';
import { hasEnvironment, keepEnvironment } from '../../tasks/environment.ts';
import { firstAuto, isLanding } from '../../tasks/landing/auto.ts';
import { destinationOf } from '../../tasks/landing/stacks.ts';
import { pushTarget } from '../../tasks/landing/upstream.ts';
import { withTaskLock } from '../../tasks/lock.ts';
import { logEvent } from '../../tasks/log.ts';
import { isFeedbackKey } from '../../tasks/pull-requests/feedback.ts';
import { changeQueued } from '../../tasks/queue/change.ts';
import {
  type Auto,
  loadTasks,
  type MergeOptions,
  mergeOptionsSchema,
  reloadTask,
  type Task,
} from '../../tasks/record.ts';
import { requireNoRivals } from '../../tasks/removal/rivals.ts';
import { updateTask, updateTasks } from '../../tasks/update.ts';
import { reopenTask } from '../../tasks/window.ts';
import { runningSocket } from '../../tmux/server.ts';
import { type Context, refSchema, useCase } from '../context.ts';
import { asOwnMessage, requireMessage } from '../merge.ts';
import { findAnyRow } from '../refs.ts';
import { offerTrust } from '../trust.ts';

const names = { name: z.string(), repo: z.string(), base: z.string() };
const result = z.object({ ...names, auto: z.boolean() });

/** A landing that is past its tests is over in this time. */
const LANDING_MS = 60_000;

const namesOf = (task: Task) => ({ name: task.name, repo: task.repository.name, base: destinationOf(task) });

/** Has tasks land in the background when they can. What would surely stop one is refused now, while the user is there. */
export const landWhenReady = useCase(
  { input: z.extend(mergeOptionsSchema, { refs: z.array(z.string()) }), result: z.array(result) },
  async (context, { refs, ...options }) => {
    requireMessage(options);
    if (isHosted())
      throw new Failure('It lands from your own machine. Leave this screen, and press m in the picker.');
    const rows: Row[] = [];
    for (const ref of refs) rows.push(await findAnyRow(context, ref));
    const tasks = rows.map((row) => row.wait?.queued.task ?? requireTask(row));
    requireNoRivals(tasks, loadTasks(() => {}).filter(isLanding));
    for (const task of tasks) await requireLandable(context, task, options);
    const started: Task[] = [];
    for (const task of tasks)
      if (!(await changeQueued(task, { auto: firstAuto(options) }))) started.push(task);
    await startAuto(started, 'merge', options);
    return tasks.map((task) => ({ ...namesOf(task), auto: true }));
  },
);

export async function requireLandable(
  context: Context,
  task: Task,
  { push, message }: MergeOptions,
): Promise<void> {
  const project = await loadProject(task.repository, context.progress.warn, destinationOf(task));
  await pushTarget(project, task, push);
  if (message) await lintMessages(project, task, [message], { skip: () => undefined }).catch(asOwnMessage);
  await requireTrustedChecks(context, task);
}

/** Nobody can be asked later. */
export async function requireTrustedChecks(context: Context, task: Task): Promise<void> {
  const project = await loadProject(task.repository, context.progress.warn, destinationOf(task));
  if (!isMergeTested(project)) return;
  const commands = await checkCommands(project, existsSync(task.directory) ? task.directory : undefined);
  await offerTrust(context, task.repository, commands);
  enforce(judgeTrust(project, commands), () => {});
}

/** All start at one moment, so that they are tested together. */
export async function startAuto(
  tasks: Task[],
  via: Auto['via'],
  options: Auto['options'],
  { isRestoring = false } = {},
): Promise<void> {
  const sockets: string[] = [];
  for (const task of tasks) sockets.push(await leaveEnvironment(task));
  await updateTasks(tasks, (stored, at) => {
    // An agent that asks again must not get round the cap.
    const { attempts, sent } = isLanding(stored)
      ? stored.auto
      : { attempts: 0, sent: stored.auto?.sent.filter(isFeedbackKey) ?? [] };
    const asked = {
      id: randomUUID(),
      asked_at: new Date().toISOString(),
      via,
      options,
      socket: sockets[at] ?? '',
    };
    logEvent(stored, { type: 'landing', step: 'waiting', reason: null });
    // A turn that went down with tmux is no more finished for being restored.
    const { after_turn, asked_at = asked.asked_at } =
      (isRestoring && stored.auto?.after_turn && stored.auto) || {};
    return { auto: { ...asked, asked_at, after_turn, step: 'waiting', reason: null, attempts, sent } };
  });
  if (tasks.length > 0) tellWatcher();
}

/** With a tmux server, for which the task gets its window back if none is running. */
async function leaveEnvironment(task: Task): Promise<string> {
  const socket =
    (task.tmux_socket && (await runningSocket(task.tmux_socket))) ||
    (await runningSocket()) ||
    (await reopenTask(task)).socket;
  await keepEnvironment(task, 'landing', socket);
  return socket;
}

/** Once it returns, the task will not land by itself. */
export const withdrawLanding = useCase(
  { input: z.object({ ref: refSchema }), result },
  async (context, { ref }) => {
    const row = await findAnyRow(context, ref);
    const task = row.wait?.queued.task ?? requireTask(row);
    if (await changeQueued(task, { auto: undefined })) return { ...namesOf(task), auto: false };
    const withdraw = ({ auto }: Task) => {
      if (auto) logEvent(task, { type: 'landing', step: 'withdrawn', reason: null });
      else context.progress.note(`${task.name} was not waiting to land.`);
      return { auto: undefined };
    };
    await updateTask(task, withdraw);
    tellWatcher();
    const isLate = await withTaskLock(task, 'merge', async () => hasLandedSince(task), LANDING_MS);
    if (isLate) throw new Failure(`${task.name} has just landed.`);
    return { ...namesOf(task), auto: false };
  },
);

/** Comes first in whatever sets a task's work aside, so that it holds even if the rest fails. */
export async function callOffLanding(context: Context, { auto, id, name }: Task): Promise<void> {
  if (!auto) return;
  await withdrawLanding(context, { ref: id });
  context.progress.note(`${name} will no longer land by itself.`);
}

function hasLandedSince(before: Task): boolean {
  const now = reloadTask(before);
  const isMerged = ({ pull_request }: Task) => pull_request?.state === 'merged';
  return !now || now.landed?.commit !== before.landed?.commit || isMerged(now) !== isMerged(before);
}

/** Gives the caller's environment to the landings whose own went down with tmux. Returns their tasks. */
export async function restoreLandings(): Promise<Task[]> {
  const lost: Task[] = [];
  for (const task of loadTasks(() => {}).filter(isLanding)) {
    if (!task.auto.needs_restore && (await hasEnvironment(task, task.auto.socket ? 'landing' : 'agent')))
      continue;
    await startAuto([task], task.auto.via, task.auto.options, { isRestoring: true });
    lost.push(task);
  }
  return lost;
}
