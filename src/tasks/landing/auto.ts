import { adapterOf } from '../../sessions/adapter-of.ts';
import {
  CUT_SHORT,
  isAlive,
  isBusy,
  isCutShort,
  runsInBackground,
  SERVER_GONE,
  type Session,
} from '../../sessions/record.ts';
import { isSetupFailure } from '../../sessions/setup-failure.ts';
import type { Auto, Task } from '../record.ts';
import { parentOf } from './stacks.ts';

export type AutoTask = Task & { auto: Auto };

/** An automatic landing, as a row shows it. */
export interface AutoStatus extends Pick<Auto, 'step' | 'attempts' | 'reason'> {
  /** It will not go on by itself. */
  needsUser: boolean;
  /** It has stopped, and its agent has had a turn since, so the cause may have gone. */
  isOutdated?: boolean;
}

const WORKED_SINCE = 'its agent has worked since it stopped, so it may land if you ask again.';

/** For a task that has yet to start. It lands with the environment of its agent. */
export function firstAuto(options: Auto['options']): Auto {
  const asked = {
    id: crypto.randomUUID(),
    asked_at: new Date().toISOString(),
    via: 'merge',
    options,
    socket: '',
  } as const;
  return { ...asked, step: 'waiting', reason: null, attempts: 0, sent: [], after_turn: true };
}

export function isLanding(task: Task): task is AutoTask {
  return task.auto !== undefined && task.auto.step !== 'stopped';
}

/** What keeps a landing from its next try, as far as the records tell. */
function obstacleTo(
  task: AutoTask,
  tasks: Task[],
  sessions: Session[],
): Pick<AutoStatus, 'reason' | 'needsUser'> | undefined {
  const own = sessions.filter(({ task_id }) => task_id === task.id);
  if (task.auto.needs_restore) return { reason: `run ad restore: ${SERVER_GONE}`, needsUser: true };
  if (task.on_host?.offline_since) return { reason: `${task.host} is offline`, needsUser: false };
  const busy = own.find(isBusy);
  if (busy) return { reason: `${busy.name ?? 'its agent'} is busy`, needsUser: false };
  const limited = own.find(({ resumes_at }) => resumes_at);
  if (limited) return { reason: limited.reason ?? 'its usage limit', needsUser: false };
  if (
    task.auto.after_turn &&
    !own.some((session) => !isSetupFailure(session) && (session.turns > 0 || session.ended === 'exit'))
  )
    return {
      reason: 'its first turn was not seen to end',
      needsUser: own.some((session) => !isSetupFailure(session)),
    };
  // Work that was cut short is no finished work, unless the user has said since that it is.
  const agents = own.filter((session) => !adapterOf(session)?.plain);
  const [agent] = agents.sort(
    (a, b) => Number(isAlive(b)) - Number(isAlive(a)) || b.since.localeCompare(a.since),
  );
  const isStopped =
    agent && agent.since > task.auto.asked_at && (agent.state === 'error' || agent.outcome === 'interrupted');
  if (isStopped || isCutShort(agents, task.auto.asked_at)) return { reason: CUT_SHORT, needsUser: true };
  // Its end wakes the agent, which may then go on.
  if (agents.some((session) => runsInBackground(session, Date.now())))
    return { reason: 'its agent has a command running in the background', needsUser: false };
  // A pull request that is over needs no parent to be wound up.
  const parent =
    task.auto.via === 'pr' && task.pull_request?.state !== 'open' ? undefined : parentOf(task, tasks);
  if (parent?.pull_request?.state === 'merged' && !isLanding(parent))
    return {
      reason: `${parent.name} is merged, but not all of it that this is built on is known to have landed`,
      needsUser: true,
    };
  if (parent?.parked && !isLanding(parent))
    return { reason: `${parent.name} must land first, and is parked`, needsUser: true };
  return parent && { reason: `${parent.name} must land first`, needsUser: false };
}

export function isDue(task: Task, tasks: Task[], sessions: Session[]): task is AutoTask {
  return isLanding(task) && (task.auto.not_before ?? 0) <= Date.now() && !obstacleTo(task, tasks, sessions);
}

/** Whether time alone will bring its next try. */
export function isUnhindered(task: Task, tasks: Task[], sessions: Session[]): boolean {
  return isLanding(task) && !obstacleTo(task, tasks, sessions);
}

export function autoStatus(task: Task, tasks: Task[], sessions: Session[]): AutoStatus | undefined {
  if (!task.auto) return undefined;
  const { step, attempts, reason, stopped_at } = task.auto;
  const hasWorked = ({ task_id, turn_began_at, turn_ended_at, cut_short_at }: Session) =>
    task_id === task.id &&
    !cut_short_at &&
    stopped_at &&
    (turn_began_at ?? '') > stopped_at &&
    (turn_ended_at ?? '') > stopped_at;
  if (step === 'stopped' && sessions.some(hasWorked))
    return {
      step,
      attempts,
      needsUser: true,
      isOutdated: true,
      reason: `${WORKED_SINCE}\nThe cause was: ${reason}`,
    };
  const obstacle = isLanding(task) && obstacleTo(task, tasks, sessions);
  if (!obstacle || (step === 'handed_back' && !obstacle.needsUser))
    return { step, attempts, reason, needsUser: step === 'stopped' };
  return { step: 'waiting', attempts, ...obstacle };
}
