import type { SessionEvent } from '../../agents/events.ts';
import { isInTurn, type Session, type Source } from '../record.ts';
import { resting, type SessionChange } from './change.ts';

/** Longer than an interruption takes, should the command that began it be killed. */
const STOPPING_MS = 60_000;

/** An interruption stands until somebody asks for more work. What was queued before it does not count. */
export function stopOf(
  before: Session,
  decided: SessionChange,
  { event, source, at }: { event: SessionEvent; source: Source; at: number },
): SessionChange {
  if (event.type === 'stopping') return { stopped_at: new Date(at + STOPPING_MS).toISOString() };
  if (event.type === 'stopped') return { stopped_at: event.failed ? null : new Date(at).toISOString() };

  const isPrompt = event.type === 'prompted' && !event.subagent;
  const isSeenToBegin =
    ['sighted', 'reported'].includes(event.type) &&
    !isInTurn(before) &&
    decided.state !== undefined &&
    isInTurn({ ...before, ...decided });
  if (!isPrompt && !isSeenToBegin) return {};
  // An agent with a status file has a hook that tells of each request.
  const isAsked = isPrompt ? !event.unasked : source !== 'status-file';
  if (isAsked) return at > Date.parse(before.stopped_at ?? '') ? { stopped_at: null } : {};
  return before.outcome === 'interrupted' ? { stopped_at: before.stopped_at ?? before.cut_short_at } : {};
}

/** The answer to a message that was queued behind an interrupted turn does not finish that turn. */
export function outcomeOfStop(session: Session): SessionChange {
  const { state, outcome, stopped_at, turn_began_at } = session;
  const wasStopped = stopped_at !== null && turn_began_at !== null && turn_began_at <= stopped_at;
  return wasStopped && state === 'idle_prompt' && outcome === 'finished'
    ? resting(session, 'interrupted')
    : {};
}
