import { FALLBACK } from '../agents/registry.ts';
import { Failure } from '../errors.ts';
import { brief } from '../sessions/rules/change.ts';
import { sessionsNow } from '../tasks/busy.ts';
import { destinationOf } from '../tasks/landing/stacks.ts';
import { startingPoint } from '../tasks/landing/upstream.ts';
import { logEvent } from '../tasks/log.ts';
import { whyHalfDone } from '../tasks/merge-status/unfinished.ts';
import type { Task } from '../tasks/record.ts';
import type { Context } from './context.ts';
import { tellAgentOf } from './tell.ts';

/** What to tell an agent, and the gist of that for the log and the row. */
export interface Complaint {
  reason: string;
  text: string;
}

export function reasonOf({ message, details }: Failure): string {
  return brief(message.endsWith(':') ? `${message} ${details.join(', ')}` : message);
}

/** Why a task's work did not land, and what its agent is to do. */
export async function complaintOf(task: Task, failure: Failure): Promise<Complaint> {
  const { code, message, details, hint = '' } = failure;
  const base = destinationOf(task);
  // The local base may lack what the work was tested with.
  const { name } = await startingPoint({ ...task, base });
  const advice =
    code === 'test'
      ? `Rebase onto ${name} in your worktree, fix this, commit, and check the result with: ad test`
      : `${hint.replace(/,? then try again/i, '')}\nThen check the result with: ad test`;
  const lines = [
    `Your work could not land on ${base}. ${message}`,
    ...details.map((detail) => `  ${detail}`),
    '',
    advice,
  ];
  return { reason: reasonOf(failure), text: lines.join('\n') };
}

/** Tells a task's agent. Fails with the reason if it cannot. */
export async function handBack(context: Context, task: Task, { reason, text }: Complaint): Promise<void> {
  await tellAgentOf(context, task, text);
  logEvent(task, { type: 'handed_back', reason });
}

/** The turn that mends a conflict would pass for the end of the work. */
export async function requireNotHalfDone(task: Task): Promise<void> {
  const reason = whyHalfDone(task, await sessionsNow());
  if (!reason) return;
  throw new Failure(`Only you can say what its agent is to do next, since ${reason}.`, {
    hint: `Tell it with: ad send ${task.name}`,
  });
}

/** For `--handback`. Says what has come of it, and returns whether the agent was told. */
export async function tryHandingBack(
  context: Context,
  task: Task,
  failure: Failure,
  { isToLand = true } = {},
): Promise<boolean> {
  const { note, warn } = context.progress;
  if (failure.fault !== 'task') {
    note(`Nothing was handed back to ${task.name}: this is no conflict or failed check.`);
    return false;
  }
  try {
    if (!isToLand) await requireNotHalfDone(task);
    await handBack(context, task, await complaintOf(task, failure));
    note(`Handed back to the agent of ${task.name}.`);
    return true;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    warn(`Could not hand ${task.name} back. ${error.message}`);
    return false;
  }
}

/** What to tell the user of a failure that the task's agent could mend. */
export function handBackHint(
  { agent, name }: Task,
  { fault }: Failure,
  command = 'merge',
): string | undefined {
  const canMend = fault === 'task' && agent !== FALLBACK.name;
  return canMend ? `To have its agent mend that: ad ${command} ${name} --handback` : undefined;
}
