import type { SessionEvent } from '../../agents/events.ts';
import { isAlive, isInTurn, runsInBackground, type Session, type Source } from '../record.ts';
import { resting, type SessionChange } from './change.ts';
import { isStale } from './turns.ts';

/** Longer than an interruption takes, should the command that began it be killed. */
const STOPPING_MS = 60_000;

/** Work that was cut short stays so until somebody asks for more. What was queued before a stop does not count. */
export function stopOf(
  before: Session,
  decided: SessionChange,
  { event, source, at }: { event: SessionEvent; source: Source; at: number },
): SessionChange {
  const now = new Date(at).toISOString();
  const asked = now > (before.stopped_at ?? '') && { asked_at: now, stopped_at: null, cut_short_at: null };
  switch (event.type) {
    case 'stopping':
      return { stopped_at: new Date(at + STOPPING_MS).toISOString() };
    case 'stopped':
      return { stopped_at: event.failed ? null : now };
    case 'prompted': {
      if (event.stopped) return { stopped_at: before.stopped_at ?? now };
      const prompted_turn = event.turn ?? '';
      const isHeld = before.cut_short_at !== null || before.stopped_at !== null;
      const isKnown = before.phase === 'in_turn' && prompted_turn === before.prompted_turn;
      if (event.subagent || isStale(before, event) || (isKnown && !isHeld)) return {};
      if (isHeld && event.unasked) return { stopped_at: before.stopped_at ?? before.cut_short_at };
      return { prompted_turn, ...(!event.unasked && asked) };
    }
    case 'sighted':
    case 'reported': {
      // An agent that tells of its prompts also looks busy for a menu or a shell command.
      const tellsOfPrompts =
        source === 'status-file' || (event.type === 'sighted' && before.prompted_turn !== null);
      const begins = decided.state !== undefined && !isInTurn(before) && isInTurn({ ...before, ...decided });
      return (begins && !tellsOfPrompts && asked) || {};
    }
    case 'tool_started':
    case 'tool_finished':
    case 'asked':
    case 'turn_ended': {
      if (event.subagent || !decided.state || decided.outcome === 'interrupted' || before.stopped_at)
        return {};
      const turn = event.turn ?? '';
      // Claude Code can take an approved plan to a new conversation, and begins there with no prompt.
      if (before.prompted_turn === null && (!turn || event.type === 'tool_started'))
        return { prompted_turn: turn, ...asked };
      // It only seemed to be over.
      return turn === before.prompted_turn ? { cut_short_at: null } : {};
    }
    default:
      return {};
  }
}

/** Whether its end takes work with it, however politely it ends. */
export function endsAtWork(before: Session, after: Session, at: number): boolean {
  if (!isAlive(before) || isAlive(after)) return false;
  const isMidTurn = before.prompted_turn !== null && before.phase === 'in_turn' && before.outcome === null;
  return isMidTurn || before.subagents.length > 0 || runsInBackground(before, at);
}

/** The answer to a message that was queued behind an interrupted turn does not finish that turn. */
export function outcomeOfStop(session: Session): SessionChange {
  const { state, outcome, stopped_at, turn_began_at } = session;
  const wasStopped = stopped_at !== null && turn_began_at !== null && turn_began_at <= stopped_at;
  return wasStopped && state === 'idle_prompt' && outcome === 'finished'
    ? resting(session, 'interrupted')
    : {};
}
