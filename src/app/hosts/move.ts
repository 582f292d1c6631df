import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { primarySession } from '../../board/rows.ts';
import { withWorktreesLock } from '../../checkouts/places.ts';
import { loadProject, type Project } from '../../config/load.ts';
import { describeError, Failure } from '../../errors.ts';
import { headsRef } from '../../git/branches.ts';
import { entries, git } from '../../git/run.ts';
import { addWorktree, operationInProgress } from '../../git/worktrees.ts';
import { uninterrupted } from '../../host/caller.ts';
import { LOCAL, requireHost } from '../../hosts/host.ts';
import { stopSessions } from '../../sessions/control/stop.ts';
import { tellWatcher } from '../../sessions/inbox/wake.ts';
import { isAlive } from '../../sessions/record.ts';
import { requireIdle, sessionsNow } from '../../tasks/busy.ts';
import { leaveNote } from '../../tasks/checkpoints/places.ts';
import { takeFirstCheckpoint } from '../../tasks/checkpoints/take.ts';
import { launchAgent, prepareWorktree, setUp, type TaskRequest } from '../../tasks/creation/create.ts';
import { requireFreeName } from '../../tasks/creation/plan.ts';
import { dropTransit, fetchPacked, follow } from '../../tasks/hosts/branch.ts';
import {
  includedFor,
  type Luggage,
  luggageSchema,
  pack,
  requireNoneExposed,
  unpackConversation,
  unpackFiles,
} from '../../tasks/hosts/luggage.ts';
import { shelve } from '../../tasks/hosts/shelve.ts';
import { mirrorOf, requireSendable, supply } from '../../tasks/hosts/supply.ts';
import { begin, end } from '../../tasks/journal.ts';
import { requireNothingPrivate } from '../../tasks/landing/private-files.ts';
import { childrenOf, parentOf } from '../../tasks/landing/stacks.ts';
import { withTask } from '../../tasks/lock.ts';
import { logEvent } from '../../tasks/log.ts';
import { step } from '../../tasks/progress.ts';
import { loadQueued } from '../../tasks/queue/record.ts';
import { isRemote, loadTasks, type RemoteTask, reloadTask, type Task } from '../../tasks/record.ts';
import { settleMove } from '../../tasks/recover.ts';
import { nestedWork } from '../../tasks/removal/unsaved-work.ts';
import { loadComments } from '../../tasks/review/comments.ts';
import { updateTask } from '../../tasks/update.ts';
import { closeWindow } from '../../tasks/window.ts';
import { offItsBranch, worktreeGone, worktreeStateOf } from '../../tasks/worktree-state.ts';
import { abridge } from '../../text/plain.ts';
import { isCurrentPane } from '../../tmux/here.ts';
import { type Context, useCase } from '../context.ts';
import { findTaskAnywhere } from '../refs.ts';
import { chooseAgent } from '../start.ts';
import { callFor } from './call.ts';

// The record says where a task is, and changes only once the new copy is whole. The old one is then kept as if removed.

const result = z.object({
  name: z.string(),
  repo: z.string(),
  host: z.nullable(z.string()),
  conversation: z.boolean(),
});

/** Moves a task's commits, files and conversation to another machine. */
export const move = useCase(
  { input: z.object({ ref: z.string(), to: z.string() }), result },
  async (context, { ref, to }) => {
    const { progress } = context;
    const host = to === LOCAL ? undefined : requireHost(to).name;
    return withTask(await findTaskAnywhere(context, ref), 'move', async (task) => {
      const { name, repository } = task;
      const project = await loadProject(repository, progress.warn, task.base);
      await requireMovable(context, project, task, host);
      const packing = step(`Stop its agent, and pack ${name}`, async () => {
        if (!isRemote(task)) return packUp(context, task);
        const luggage = await callFor(context, task, 'pack', {}, luggageSchema);
        await fetchPacked(task, luggage.commit);
        return luggage;
      });
      const arriving = step(`Unpack it on ${host ?? 'this machine'}`, () =>
        host
          ? arriveOn(context, project, { ...task, host }, task, packing.result)
          : arriveHere(context, project, task, packing.result),
      );
      try {
        await progress.steps([packing, arriving]);
      } catch (error) {
        await uninterrupted(() => settleMove(task, progress.note));
        // Only its agent has failed to start.
        if (reloadTask(task)?.host === host) await uninterrupted(() => finish(context, task, host));
        end('move', task);
        if (!(error instanceof Failure) || !packing.result) throw error;
        const where = reloadTask(task)?.host ?? 'this machine';
        const hint = [error.hint, `${name} is whole on ${where}. To go on with it there: ad resume ${name}`];
        throw new Failure(error.message, { ...error, hint: hint.filter(Boolean).join('\n') });
      } finally {
        await uninterrupted(() => dropTransit(task));
      }
      await uninterrupted(() => finish(context, task, host));
      end('move', task);
      return {
        name,
        repo: repository.name,
        host: host ?? null,
        conversation: packing.result.conversation !== undefined,
      };
    });
  },
);

/** All that can be known before its agent is stopped. */
async function requireMovable(
  context: Context,
  project: Project,
  task: Task,
  host: string | undefined,
): Promise<void> {
  const { name } = task;
  const tasks = loadTasks(() => {});
  if (task.host === host) throw new Failure(`${name} is on ${host ?? 'this machine'} already.`);
  if (!host) {
    await chooseAgent(context, project, task.agent);
    return requireFreeName(
      task,
      tasks.filter(({ id }) => id !== task.id),
    );
  }
  const isParent =
    childrenOf(task, tasks).length > 0 ||
    loadQueued(() => {}).some(({ order }) => order.parent?.id === task.id);
  const obstacle =
    ((parentOf(task, tasks) || task.restack_onto || isParent) && 'is part of a stack') ||
    ((task.fork || task.pull_request?.state === 'open' || task.auto?.via === 'pr') && 'has a pull request') ||
    (!task.owns_branch && 'works on a branch that ad has not made');
  if (obstacle) throw new Failure(`${name} ${obstacle}, and such a task can run only on this machine.`);
  await requireSendable(project, task.branch);
  const target = requireHost(host);
  if (!task.host) await requireNoneExposed(target, project, task);
  if (!target.copy_included)
    await requireNothingPrivate(project, task, headsRef(task.base), headsRef(task.branch));
  await context.progress.steps([step(`Send ${task.base} to ${host}`, () => supply(task, target))]);
}

/** On the machine that it is leaving. */
export async function packUp({ progress: { note, warn } }: Context, task: Task): Promise<Luggage> {
  const { name, directory, branch } = task;
  const sessions = (await sessionsNow()).filter(({ task_id }) => task_id === task.id);
  requireIdle(task, sessions);
  const { present, checkedOut } = await worktreeStateOf(task);
  if (!present) throw worktreeGone(task);
  if (sessions.some((each) => isAlive(each) && isCurrentPane(each.tmux_server, each.tmux_pane_id)))
    throw new Failure('A task cannot move itself.', { hint: 'Run this from another pane.' });
  const operation = await operationInProgress(directory);
  if (operation) throw new Failure(`A ${operation} is under way in ${name}.`, { hint: 'Finish that first.' });
  if (checkedOut !== branch) throw await offItsBranch(task, checkedOut);
  const hidden = entries(await git(directory, ['ls-files', '-z', '-v'])).filter(
    (entry) => /^[a-zS] /.test(entry) && existsSync(join(directory, entry.slice(2))),
  );
  const details = [
    ...(await nestedWork(task, true)),
    ...abridge(hidden.map((entry) => `a file whose edits git is told to overlook: ${entry.slice(2)}`)),
  ];
  if (details.length > 0)
    throw new Failure(`${name} has work that would be left behind:`, {
      code: 'would_lose_work',
      details,
      hint: 'Push or commit it, or put it elsewhere, and then try again.',
    });
  if (loadComments(task, warn).some(({ sent_at }) => !sent_at))
    throw new Failure(`${name} has comments that would be left behind.`, {
      hint: `To send them: ad review ${name} --send`,
    });
  await stopSessions(sessions, note);
  return pack(task, primarySession(task, sessions), note);
}

/** How its agent starts on the machine that it has come to. */
export function arrivalOf(luggage: Luggage, { directory }: Task): Partial<TaskRequest> {
  const continues = unpackConversation(luggage, directory);
  const note = `Note from ad: this task has moved to another machine. Its files are now in ${directory}, the current directory.\n`;
  const { model, effort } = luggage;
  return { model, effort, skill: undefined, ...(continues && { continues, resume: true, note }) };
}

async function arriveOn(
  context: Context,
  project: Project,
  task: RemoteTask,
  before: Task,
  luggage: Luggage,
): Promise<void> {
  const host = requireHost(task.host);
  const tip = await git(task.repository.commonDir, ['rev-parse', `${luggage.commit}^1`]);
  // What another host has is known only now.
  await requireNoneExposed(host, project, task, luggage.commit);
  if (!host.copy_included) await requireNothingPrivate(project, task, headsRef(task.base), luggage.commit);
  const included = await includedFor(
    host,
    project,
    context.progress.note,
    before.host ? undefined : task.directory,
  );
  if (before.host) await follow(before, tip);
  await supply(task, host, luggage.commit);
  const order = { agent_arguments: [], skill: false, setup: true };
  const input = { mirror: mirrorOf(task), task, order, commit: tip, included, luggage };
  // Its sessions show here only once the record names the host.
  await callFor(context, task, 'adopt', { ...input, ref: undefined }, z.unknown());
  await uninterrupted(async () => {
    begin({ operation: 'move', task: before });
    await updateTask(task, () => ({
      host: host.name,
      mirror: input.mirror,
      fetched: tip,
      on_host: undefined,
      parked: undefined,
    }));
  });
}

async function arriveHere(context: Context, project: Project, before: Task, luggage: Luggage): Promise<void> {
  const { progress } = context;
  const { repository, directory, branch } = before;
  const task = { ...before, host: undefined, on_host: undefined, fetched: undefined };
  const agent = await chooseAgent(context, project, luggage.agent ?? task.agent);
  await follow(before, await git(repository.commonDir, ['rev-parse', `${luggage.commit}^1`]));
  begin({ operation: 'move', task: before });
  await withWorktreesLock(repository, () => addWorktree(repository, directory, [branch]));
  await unpackFiles(directory, luggage.commit);
  await prepareWorktree(project, task, progress);
  const request = { agent, setup: true, ...arrivalOf(luggage, task) };
  await uninterrupted(async () => {
    await updateTask(task, () => ({ host: undefined, on_host: undefined, fetched: undefined }));
    await takeFirstCheckpoint(task, progress.warn);
    if (request.note) leaveNote(task, request.note);
    const closeOwnPane = await closeWindow(task, [], progress.note);
    await setUp(project, task, await launchAgent(project, task, request, progress), request, progress);
    await closeOwnPane();
  });
}

/** Once the record names the new place. */
async function finish(context: Context, task: Task, host: string | undefined): Promise<void> {
  const { note, warn } = context.progress;
  logEvent(task, { type: 'moved', from: task.host ?? null, to: host ?? null });
  try {
    if (!isRemote(task)) await shelve(task, note);
    else await callFor(context, task, 'leave', {}, z.unknown());
  } catch (error) {
    warn(`${task.name} has moved, but its old copy is still in place. ${describeError(error)}`);
  }
  tellWatcher();
}
