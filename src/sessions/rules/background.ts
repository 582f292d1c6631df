import type { Evidence, SessionEvent } from '../../agents/events.ts';
import type { Session } from '../record.ts';
import type { SessionChange } from './change.ts';

const NONE: SessionChange = { background_at: null, awaited_until: null };
/** No agent waits longer for one command. */
const LONGEST_WAIT_MS = 24 * 60 * 60_000;

/** Follows the commands that an agent leaves running, whatever its state does meanwhile. */
export function backgroundOf(session: Session, event: SessionEvent, at: number): SessionChange {
  const after = (ms: number) => new Date(at + Math.min(ms, LONGEST_WAIT_MS)).toISOString();
  switch (event.type) {
    case 'tool_finished': {
      if (!event.background) return {};
      const { awaitedMs } = event.background;
      return { background_at: after(0), ...(awaitedMs > 0 && { awaited_until: after(awaitedMs) }) };
    }
    case 'sighted':
      if (event.background === undefined || event.background === (session.background_at !== null)) return {};
      return event.background ? { background_at: after(0) } : NONE;
    case 'turn_ended':
      return event.background?.length === 0 && !event.subagent ? NONE : {};
    case 'prompted':
      return event.unasked ? { awaited_until: null } : {};
    case 'stopping':
      return { awaited_until: null };
    case 'ended':
    case 'exited':
      return NONE;
    default:
      return {};
  }
}

/** The agent is at its prompt only because a message came while it waited for a command. */
export function awaitsCommand(session: Session, evidence: Evidence, at: number): boolean {
  const { state, phase, awaited_until } = session;
  const hasAnswered = state === 'running' && phase === 'between_turns';
  return hasAnswered && evidence.background === true && at < Date.parse(awaited_until ?? '');
}
