import { isDeepStrictEqual } from 'node:util';
import { type Facts, type SessionEvent, TITLE_SOURCES } from '../agents/events.ts';
import { oneLine } from '../text/plain.ts';
import { isAlive, isBusy, isInTurn, isStarting, type Session, type Source } from './record.ts';
import { backgroundOf } from './rules/background.ts';
import { limitedUntil, type SessionChange } from './rules/change.ts';
import { onSighted } from './rules/evidence.ts';
import { onEnded, onExited, onLaunched, onOpened } from './rules/life.ts';
import { onReported } from './rules/reports.ts';
import { endsAtWork, outcomeOfStop, stopOf } from './rules/stops.ts';
import { onAnswered, onAsked, onFailed, onPrompted, onSubagent, onTool, onTurnEnded } from './rules/turns.ts';
import { isDialog, MEANING } from './states.ts';

export interface Observation {
  event: SessionEvent;
  facts?: Facts;
  source: Source;
  /** Milliseconds since the epoch. */
  at: number;
}

const TITLE_LENGTH = 80;
/** An event that seems later than this is no straggler: the clock has been set back. */
const LATE_WINDOW_MS = 5000;

/**
 * The one function that decides a session's state. It reads no clock and no file,
 * and returns the very same session when the observation changes nothing.
 */
export function transition(session: Session, observation: Observation): Session {
  const { event, at, source, facts } = observation;
  const informed = facts ? { ...session, ...learn(session, facts) } : session;
  const decided = isLate(session, observation) ? {} : decide(informed, observation);
  const change = {
    ...decided,
    ...backgroundOf(session, event, at),
    ...stopOf(session, decided, observation),
  };
  // Evidence that agrees with the state comes for every session, every second.
  if (!facts && source !== 'hook' && Object.keys(change).length === 0) return session;
  const next: Session = { ...informed, ...change };
  next.status = MEANING[next.state].status;
  // An agent with no hook for a turn's start or end may have one that only proves there was a turn.
  const provesTurn = source === 'hook' && event.type === 'sighted';
  next.conversed ||= next.phase === 'in_turn' || next.outcome !== null || provesTurn;
  Object.assign(next, limitOf(next, at), outcomeOfStop(next));
  next.reported &&= source !== 'hook' && isAlive(next);
  const isSame = (key: keyof Session) =>
    next[key] === session[key] || isDeepStrictEqual(next[key], session[key]);
  if ((Object.keys(next) as (keyof Session)[]).every(isSame)) return session;

  const now = new Date(at).toISOString();
  if (isInTurn(next) && !isInTurn(session)) next.turn_began_at = now;
  if (endsTurn(session, next)) Object.assign(next, { turns: next.turns + 1, turn_ended_at: now });
  const hadNothingToDo = !isAlive(next) && (!isBusy(session) || session.phase === 'starting');
  const hasFailed =
    next.state === 'error' && session.state !== 'error' && session.outcome !== 'finished' && !hadNothingToDo;
  const endsBadly = next.turns > session.turns && (next.state === 'error' || next.outcome === 'interrupted');
  if (hasFailed || endsBadly || endsAtWork(session, next, at)) next.cut_short_at = now;
  const anotherDialog =
    next.dialogs[0] && session.dialogs[0]
      ? next.dialogs[0].call !== session.dialogs[0].call
      : isDialog(next.state) && next.dialogs.length === 0 && next.reason !== session.reason;
  const newWait = next.state !== session.state || anotherDialog || next.ended !== session.ended;
  return { ...next, updated_at: now, ...(newWait && { since: now, source }) };
}

/** Only a turn ends a usage limit: not a dialog, such as a look at its usage, and not a restart. */
function limitOf(session: Session, at: number): SessionChange {
  const { state, resumes_at, held_limit } = session;
  if (state === 'running' && !isStarting(session)) return { resumes_at: null, held_limit: null };
  if (state === 'running' || !isAlive(session))
    return { resumes_at: null, held_limit: resumes_at ?? held_limit };
  if (!held_limit || isDialog(state)) return {};
  return { ...(state === 'idle_prompt' && limitedUntil(held_limit, at)), held_limit: null };
}

/** One that fails, or whose agent ends in it, counts too: it may have changed files. */
function endsTurn(before: Session, after: Session): boolean {
  if (after.state !== 'idle_prompt') return isInTurn(before) && !isBusy(after);
  return after.outcome !== null && (isInTurn(before) || (isBusy(before) && !after.quiet));
}

/** A hook outranks evidence, whichever came first. Otherwise the newer word stands. */
function isLate(session: Session, { event, source, at }: Observation): boolean {
  if (
    ['subagent_started', 'subagent_stopped', 'pinned', 'claimed', 'reported', 'launched', 'exited'].includes(
      event.type,
    )
  )
    return false;
  if (source === 'hook' && session.source !== 'hook') return false;
  const behind = Date.parse(session.since) - at;
  return behind > 0 && behind < LATE_WINDOW_MS;
}

function decide(session: Session, { event, source, at }: Observation): SessionChange {
  switch (event.type) {
    case 'launched':
      return onLaunched(session, event);
    case 'opened':
      return onOpened(session);
    case 'ended':
      return onEnded(session, event);
    case 'exited':
      return { ...onExited(session, event, at), exit_code: event.code };
    case 'pinned':
      return { pinned_state: event.pin, pr_url: event.pin && (event.url ?? session.pr_url) };
    case 'seen':
      return { unread: false };
    case 'dismissed':
      return { dismissed: true, unread: false };
    case 'claimed':
      return { task_id: event.task, directory: event.directory, branch: event.branch };
    case 'noted':
    case 'stopped':
      return {};
  }
  if (!isAlive(session)) return {};
  switch (event.type) {
    case 'detected':
      return { phase: 'starting', conversed: false };
    case 'prompted':
      return onPrompted(session, event);
    case 'tool_started':
    case 'tool_finished':
      return onTool(session, event, at);
    case 'asked':
      return onAsked(session, event);
    case 'answered':
      return onAnswered(session, event);
    case 'subagent_started':
    case 'subagent_stopped':
      return onSubagent(session, event);
    case 'turn_ended':
      return onTurnEnded(session, event);
    case 'stopping':
      // From here on, a turn that just stops has been interrupted, even where the screen does not say so.
      return isInTurn(session) && session.pid === null ? { phase: 'in_turn' } : {};
    case 'failed':
      return onFailed(session, event, at);
    case 'reported':
      return onReported(session, event);
    case 'sighted':
      return session.reported ? {} : onSighted(session, event, at, source);
  }
}

function learn(session: Session, { title, directory, ...facts }: Facts): SessionChange {
  const known = Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined));
  // The directory in a payload follows the agent's `cd`; the session's is where it began.
  return { ...known, directory: session.directory ?? directory ?? null, ...retitle(session, title) };
}

function retitle({ title_source }: Session, title: Facts['title']): SessionChange {
  const text = oneLine(title?.text ?? '', TITLE_LENGTH);
  if (!title || !text) return {};
  const gain =
    TITLE_SOURCES.indexOf(title.source) - (title_source ? TITLE_SOURCES.indexOf(title_source) : -1);
  // Of the prompts, only the first is a title.
  return gain > 0 || (gain === 0 && title.source !== 'prompt')
    ? { title: text, title_source: title.source }
    : {};
}
