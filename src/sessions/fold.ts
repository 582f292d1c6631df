import { isRunning } from '../host/processes.ts';
import { adapterOf } from './adapter-of.ts';
import { type ClaimableTask, holderOf, inPane, taskToJoin } from './claims.ts';
import type { Delivery, Origin } from './inbox/inbox.ts';
import { blankSession, isAlive, isBusy, isInTurn, isInView, type Session } from './record.ts';
import { failing, resting } from './rules/change.ts';
import { MEANING } from './states.ts';
import { transition } from './transition.ts';

export type Sessions = Map<string, Session>;

const REPLACED = { type: 'ended', how: 'replaced' } as const;

/** Applies one delivery to the session it is about, and to any other whose pane that session takes. */
export function fold(
  sessions: Sessions,
  delivery: Delivery,
  tasks: () => ClaimableTask[],
): Session | undefined {
  const known = recipientOf(sessions, delivery);
  if (known && isLeftBehind(known, delivery)) return known;
  const arrives = isArrival(known, delivery);
  const session = arrives ? claim(sessions, known, delivery, tasks()) : known;
  if (!session) return undefined;
  const moved = transition(session, withDoubt(session, delivery));
  const isOver = session.out_of_sight && isAlive(session) && !isBusy(moved);
  const next = isOver ? giveWay(sessions, moved, delivery.at) : moved;
  sessions.set(next.session_id, next);
  return next;
}

/** The work that went on out of sight is over. The conversation in view tells how, unless it is busy itself. */
function giveWay(sessions: Sessions, session: Session, at: number): Session {
  const front = [...sessions.values()].find(
    ({ pid, launch_id, out_of_sight, ended }) =>
      pid === session.pid && launch_id === session.launch_id && !out_of_sight && ended !== 'replaced',
  );
  const outcome = session.outcome ?? 'interrupted';
  const now = new Date(at).toISOString();
  if (front && !isAlive(front)) sessions.set(front.session_id, { ...front, outcome });
  else if (front?.state === 'idle_prompt') {
    const hasFailed = isAlive(session) && session.state === 'error';
    const news = hasFailed ? failing(session.reason ?? 'error') : resting(front, outcome);
    const { status } = MEANING[news.state ?? front.state];
    sessions.set(front.session_id, { ...front, ...news, status, since: now, updated_at: now });
  }
  const over = transition(session, { event: REPLACED, source: 'process', at });
  return { ...over, ended: 'replaced', unread: false };
}

/** An agent runs the user's hooks beside ours, and one of theirs may not let the turn end. */
function withDoubt(session: Session, delivery: Delivery): Delivery {
  const { event, facts } = delivery;
  if (event.type !== 'turn_ended' || event.outcome !== 'finished') return delivery;
  const conversation = facts?.conversation ?? session.conversation;
  const mayGoOn = adapterOf(session)?.observe?.mayGoOn?.({ ...session, conversation });
  return mayGoOn ? { ...delivery, event: { ...event, unconfirmed: true } } : delivery;
}

export function recipientOf(sessions: Sessions, { session, event }: Delivery): Session | undefined {
  const named = sessions.get(session);
  const byLaunch =
    event.type === 'exited' || (event.type === 'reported' && (!named || named.ended === 'replaced'));
  if (!byLaunch) return named;
  // A pane knows only its launch, in which one conversation may have followed another.
  const ofLaunch = [...sessions.values()].filter((each) => each.launch_id === session);
  return ofLaunch.find((each) => each.ended !== 'replaced' && !each.out_of_sight);
}

/** A conversation can be open in two panes. That it ends in the one which no longer has it changes nothing. */
function isLeftBehind({ pid, tmux_pane_id }: Session, { event, source, origin }: Delivery): boolean {
  const isAnother = pid !== null && origin?.pid !== pid && origin?.pane !== tmux_pane_id;
  return event.type === 'ended' && source === 'hook' && isAnother && isRunning(pid);
}

/** Whether this is the first word from the process that now runs the session. */
function isArrival(known: Session | undefined, { event, source, origin }: Delivery): boolean {
  if (event.type === 'launched') return true;
  if (source !== 'hook' || event.type === 'ended') return false;
  if (!known) return true;
  const isTakenUp = event.type === 'opened' || (event.type === 'prompted' && !event.subagent);
  if (known.out_of_sight && isTakenUp) return true;
  if (isAlive(known)) return known.pid !== (origin?.pid ?? null);
  // One process can go back to a conversation that it had left, as Codex does with `/resume`.
  if (known.ended === 'replaced' && (event.type === 'prompted' || event.type === 'asked')) return true;
  return event.type === 'opened' || (event.type === 'prompted' && known.pid !== origin?.pid);
}

function claim(
  sessions: Sessions,
  known: Session | undefined,
  delivery: Delivery,
  tasks: ClaimableTask[],
): Session {
  const { at, source, facts, origin = {} } = delivery;
  const pid = source === 'hook' ? (origin.pid ?? null) : null;
  const others = [...sessions.values()].filter((each) => each.session_id !== delivery.session);
  const sameProcess = (each: Session) =>
    isInView(each) && pid !== null && each.pid === pid && !each.tmux_pane_id;
  const holder = holderOf(others, origin) ?? others.find(sameProcess);
  const nested = source === 'hook' && holder !== undefined && startedAnother(holder, origin);

  let session = known ?? blankSession(delivery.session, at);
  if (holder && !nested) {
    const standIn =
      holder.pid === null && holder.launch_id === origin.launch && holder.agent === facts?.agent;
    if (standIn) {
      // It stood for this very session, until the agent told its id.
      sessions.delete(holder.session_id);
      session = { ...holder, session_id: session.session_id };
    } else {
      const runsOn = holder.pid === pid && isInTurn(holder) && adapterOf(holder)?.observe?.runsOn?.(holder);
      const left = runsOn
        ? { ...holder, out_of_sight: true }
        : transition(holder, { event: REPLACED, source: 'process', at });
      sessions.set(holder.session_id, left);
    }
  }
  if (!isAlive(session)) session = transition(session, { event: { type: 'opened' }, source, at });

  const directory = facts?.directory ?? session.directory ?? undefined;
  const predecessor = known ? undefined : predecessorOf(others, origin, facts?.agent);
  const claimedBefore = tasks.find(({ id }) => id === (predecessor ?? known)?.task_id);
  const task = claimedBefore ?? taskToJoin(tasks, origin, directory);
  return {
    ...session,
    ...(predecessor && inheritedFrom(predecessor)),
    ...inPane(nested ? {} : origin),
    pid,
    out_of_sight: false,
    directory: directory ?? null,
    task_id: task?.id ?? session.task_id,
    branch: task?.branch ?? session.branch,
  };
}

/** The conversation that the same process had before this one, as with `/clear`. */
function predecessorOf(
  others: Session[],
  { pid, launch }: Origin,
  agent: string | undefined,
): Session | undefined {
  return others
    .filter(
      (each) => each.pid === pid && each.agent === agent && (isAlive(each) || each.ended === 'replaced'),
    )
    .filter((each) => each.launch_id === null || each.launch_id === launch)
    .sort((a, b) => Date.parse(b.updated_at) - Date.parse(a.updated_at))[0];
}

function inheritedFrom({ name, launch, pinned_state, pr_url }: Session): Partial<Session> {
  return { name, launch, pinned_state: pr_url ? pinned_state : null, pr_url };
}

/** An agent that an agent starts inherits its pane's variables, but not its pane. */
function startedAnother(holder: Session, origin: Origin): boolean {
  return holder.pid !== null && holder.pid !== origin.pid && isRunning(holder.pid);
}
