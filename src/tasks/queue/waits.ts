import { DEFAULTS } from '../../config/defaults.ts';
import type { Settings } from '../../config/schema.ts';
import { ANY, type Host, hostsIn, loadReach } from '../../hosts/host.ts';
import { adapterOf } from '../../sessions/adapter-of.ts';
import { dayOf } from '../../sessions/cost/days.ts';
import { isAlive, isBusy, SERVER_GONE, type Session } from '../../sessions/record.ts';
import { isSetupFailure } from '../../sessions/setup-failure.ts';
import { clockTime } from '../../text/age.ts';
import { count } from '../../text/plain.ts';
import { isLanding } from '../landing/auto.ts';
import type { Task } from '../record.ts';
import type { Queued, Spent } from './record.ts';

/** All of the queue that is on disk. */
export interface Queue {
  items: Queued[];
  settings: Settings;
  spent: Spent | undefined;
}

/** How a queued task stands. */
export interface Wait {
  queued: Queued;
  /** The names of the tasks that it still waits for. */
  after: string[];
  reason: string;
  needsUser: boolean;
  /** It is to be started now. */
  isDue: boolean;
  /** The host that has a place for it. */
  host?: string;
}

/** An agent whose limit has ended is about to work again, and keeps its place for this long. */
const GOING_ON_MS = 5 * 60_000;

/** Nobody may be there to tell its agent to go on. */
export function isUnattended(task: Task | undefined): boolean {
  return task !== undefined && (task.queued_at !== undefined || isLanding(task));
}

/** A server or a set-up that runs beside an agent takes no place. */
function placesTaken(tasks: Task[], sessions: Session[], now: number, host?: string): number {
  const goesOn = ({ resumes_at, task_id }: Session) => {
    const since = resumes_at ? now - Date.parse(resumes_at) : -1;
    return since >= 0 && since < GOING_ON_MS && isUnattended(tasks.find(({ id }) => id === task_id));
  };
  const isAgent = (session: Session) =>
    !adapterOf(session)?.plain ||
    (session.task_id !== null && session.name === null && !isSetupFailure(session));
  const working = sessions.filter(
    (session) => session.on_host?.host === host && (isBusy(session) || goesOn(session)) && isAgent(session),
  );
  return new Set(working.map(({ task_id, session_id }) => task_id ?? session_id)).size;
}

/** How many more agents each can take. */
export function roomOnHosts(
  hosts: Host[],
  tasks: Task[],
  sessions: Session[],
  now = Date.now(),
): Map<string, number> {
  return new Map(
    hosts.map(({ name, max_running }) => [name, max_running - placesTaken(tasks, sessions, now, name)]),
  );
}

/** Goes by the records alone. `inReview` is how many tasks await review. */
export function waitsOf(
  { items, settings, spent }: Queue,
  tasks: Task[],
  sessions: Session[],
  inReview: number,
  now = Date.now(),
): Wait[] {
  const names = new Map([...items.map(({ task }) => task), ...tasks].map(({ id, name }) => [id, name]));
  const started = new Set(tasks.map(({ id }) => id));
  const limited = new Map(
    sessions
      .filter(isAlive)
      .map(({ agent, resumes_at, held_limit }) => [agent, resumes_at ?? held_limit ?? ''] as const)
      .filter(([, end]) => Date.parse(end) > now),
  );
  const spentToday = spent?.day === dayOf(now) ? spent.usd : 0;
  let running = placesTaken(tasks, sessions, now);
  const room = roomOnHosts(
    items.some(({ task }) => task.host) ? hostsIn(settings) : [],
    tasks,
    sessions,
    now,
  );
  const online = [...room.keys()].filter((name) => !loadReach(name)?.problem);
  const hostFor = ({ host }: Task) =>
    online
      .filter((name) => host === ANY || host === name)
      .sort((a, b) => (room.get(b) ?? 0) - (room.get(a) ?? 0))[0];

  const obstacleTo = ({
    task,
    after,
    limits,
    needs_restore,
    problem,
  }: Queued): { reason: string; needsUser?: boolean } | undefined => {
    const lost = after.find(({ id, lost }) => lost && !names.has(id));
    if (problem) return { reason: problem, needsUser: true };
    if (lost)
      return { reason: `${lost.name}, which it waits for, was removed without landing`, needsUser: true };
    if (needs_restore) return { reason: `run ad restore: ${SERVER_GONE}`, needsUser: true };
    const parked =
      after.length > 0 &&
      tasks.find((each) => each.parked && !each.auto && after.some(({ id }) => id === each.id));
    if (parked) return { reason: `after ${parked.name}, which is parked` };
    if (after.length > 0)
      return { reason: `after ${after.map(({ id, name }) => names.get(id) ?? name).join(', ')}` };
    const budget = limits.day_usd ?? settings.budget?.day_usd ?? Number.POSITIVE_INFINITY;
    if (spentToday > budget) return { reason: `today's budget of $${budget} is spent` };
    const until = limited.get(task.agent);
    if (until) return { reason: `${task.agent} is at its usage limit until ${clockTime(until, now)}` };
    if (inReview >= (limits.max_review ?? settings.queue?.max_review ?? Number.POSITIVE_INFINITY))
      return { reason: `${count(inReview, 'task')} to review first` };
    if (task.host) {
      const host = hostFor(task);
      if (task.host !== ANY && !room.has(task.host))
        return { reason: `there is no host called ${task.host}`, needsUser: true };
      if (!host) return { reason: task.host === ANY ? 'no host is online' : `${task.host} is offline` };
      return (room.get(host) ?? 0) > 0
        ? undefined
        : { reason: `waits for a place on ${task.host === ANY ? 'any host' : host}` };
    }
    const places = limits.max_running ?? settings.queue?.max_running ?? DEFAULTS['queue.max_running'];
    if (running >= places)
      return { reason: places > 0 ? `waits for one of ${count(places, 'place')}` : 'queue.max_running is 0' };
    return undefined;
  };
  return items
    .filter(({ task }) => !started.has(task.id))
    .map((queued) => {
      const obstacle = obstacleTo(queued);
      const host = queued.task.host && hostFor(queued.task);
      if (!obstacle && host) room.set(host, (room.get(host) ?? 0) - 1);
      else if (!obstacle) running++;
      const after = queued.after.map(({ id, name }) => names.get(id) ?? name);
      return { queued, after, host, reason: 'starting', needsUser: false, ...obstacle, isDue: !obstacle };
    });
}
