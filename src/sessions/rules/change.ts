import { endOfLimit } from '../../agents/usage-limit.ts';
import { clockTime } from '../../text/age.ts';
import { oneLine } from '../../text/plain.ts';
import type { Session } from '../record.ts';

export type SessionChange = Partial<Session>;

const REASON_LENGTH = 120;

/** A reason is all of a conversation that is kept, so it is short. */
export function brief(text: string): string {
  return oneLine(text, REASON_LENGTH);
}

export function working(reason: string | null = null): SessionChange {
  return { state: 'running', reason, dialogs: [], outcome: null, unread: false };
}

/** The agent is at its prompt. With no outcome there was no turn, and nothing to read. */
export function resting(session: Session, outcome: Session['outcome']): SessionChange {
  const news = outcome !== null && !session.quiet;
  return {
    state: 'idle_prompt',
    reason: news ? outcome : null,
    dialogs: [],
    subagents: [],
    phase: 'between_turns',
    outcome,
    unread: news,
  };
}

export function failing(reason: string): SessionChange {
  return {
    state: 'error',
    reason: brief(reason),
    dialogs: [],
    phase: 'between_turns',
    outcome: null,
    unread: true,
  };
}

/** For an error of the agent's own, which may be a usage limit. The time is what matters of that, and comes last. */
export function failingAt(reason: string, at: number): SessionChange {
  const end = endOfLimit(reason, at);
  if (!end) return { ...failing(reason), resumes_at: null };
  return limitedUntil(new Date(end).toISOString(), at);
}

export function limitedUntil(resumes_at: string, at: number): SessionChange {
  return { ...failing(`usage limit until ${clockTime(resumes_at, at)}`), resumes_at };
}

/** The oldest open dialog is the one on the screen. With none left, the agent works on. */
export function showing(dialogs: Session['dialogs']): SessionChange {
  const [first] = dialogs;
  return first
    ? { state: first.kind, reason: first.reason, dialogs, outcome: null, unread: false }
    : working();
}
