import * as z from 'zod/mini';
import { loadBoard } from '../../board/load.ts';
import type { Project } from '../../config/load.ts';
import { Cancelled, Failure, Misuse } from '../../errors.ts';
import { git } from '../../git/run.ts';
import { uninterrupted } from '../../host/caller.ts';
import { mirrorName } from '../../hosts/git.ts';
import { ANY, hostsIn, loadReach, requireHost } from '../../hosts/host.ts';
import { tellWatcher } from '../../sessions/inbox/wake.ts';
import { isLinkFailure } from '../../ssh/connection.ts';
import { reserve } from '../../tasks/creation/create.ts';
import type { Base } from '../../tasks/creation/plan.ts';
import { keepEnvironment } from '../../tasks/environment.ts';
import { includedFor } from '../../tasks/hosts/luggage.ts';
import { mirrorOf, requireSendable, supply } from '../../tasks/hosts/supply.ts';
import { windowOnto } from '../../tasks/hosts/window.ts';
import { end } from '../../tasks/journal.ts';
import { step } from '../../tasks/progress.ts';
import { roomOnHosts } from '../../tasks/queue/waits.ts';
import type { RemoteTask, Task } from '../../tasks/record.ts';
import { rollBack } from '../../tasks/rollback.ts';
import { updateTask } from '../../tasks/update.ts';
import { runningSocket } from '../../tmux/server.ts';
import type { Context } from '../context.ts';
import type { Wish } from '../start.ts';
import { callFor } from './call.ts';

export async function requireFitForHost(project: Project, base: Base, host: string): Promise<void> {
  if (host !== ANY) requireHost(host);
  else if (hostsIn().length === 0)
    throw new Misuse('There is no host.', { hint: 'Add one with: ad host add <name> <destination>' });
  if (base.isStacked)
    throw new Misuse('A task on a host cannot be stacked on another.', {
      hint: 'To wait for that one to land: --after <task>',
    });
  await requireSendable(project, base.commit);
}

/** For `--host any`: one for each task, or nothing if they do not all find a place now. */
export async function hostsWithRoom({ progress }: Context, amount: number): Promise<string[] | undefined> {
  const { tasks, sessions } = await loadBoard(progress.warn);
  const places = [...roomOnHosts(hostsIn(), tasks, sessions)]
    .filter(([name]) => !loadReach(name)?.problem)
    .flatMap(([name, room]) =>
      Array.from({ length: Math.min(room, amount) }, (_, taken) => ({ name, left: room - taken })),
    );
  const best = places.sort((a, b) => b.left - a.left).slice(0, amount);
  return best.length === amount ? best.map(({ name }) => name) : undefined;
}

/** Records the task here, and has its host start it. The caller holds its lock. */
export async function startOnHost(
  context: Context,
  wish: Wish,
  project: Project,
  commit: string,
): Promise<Task> {
  const { repository } = project;
  const draft = { ...wish.task, mirror: mirrorName(repository), fetched: commit } as RemoteTask;
  // Before anything is made, since this is where a host that is down shows.
  await context.progress.steps([
    step(`Send ${draft.base} to ${draft.host}`, () => supply(draft, undefined, commit)),
  ]);
  const task = { ...(await reserve(draft, commit)), host: draft.host };
  let wasAsked = false;
  try {
    await git(repository.commonDir, ['branch', '--no-track', task.branch, commit]);
    // From here on only the host knows whether there is work to lose.
    end('new', task);
    wasAsked = true;
    await finishOnHost(context, { ...wish, task }, project);
  } catch (error) {
    if (wasAsked && (isLinkFailure(error) || error instanceof Cancelled)) {
      tellWatcher();
      if (error instanceof Cancelled) throw error;
      const hint = `${task.name} may have started there, and is kept. Its row will say so once ${task.host} is back.`;
      throw new Failure(error.message, { ...error, hint });
    }
    await uninterrupted(() => rollBack(task, commit));
    end('new', task);
    throw error;
  }
  return task;
}

/** Starts nothing twice, so it also serves for a start that was cut off. */
export async function finishOnHost(
  context: Context,
  { task: given, order, prompt }: Wish,
  project: Project,
): Promise<void> {
  const task = given as RemoteTask;
  tellWatcher();
  if (task.auto) {
    // It lands here, with the environment that a tmux server keeps for it.
    const socket = (await runningSocket()) ?? (await windowOnto(task)).socket;
    await Promise.all([
      updateTask(task, () => ({ tmux_socket: socket })),
      keepEnvironment(task, 'agent', socket),
    ]);
  }
  const included = await includedFor(requireHost(task.host), project, context.progress.note);
  const input = { mirror: mirrorOf(task), task, order, prompt, commit: task.fetched, included };
  await context.progress.steps([
    step(`Start ${task.agent} on ${task.host}`, () => callFor(context, task, 'adopt', input, z.unknown())),
  ]);
}
