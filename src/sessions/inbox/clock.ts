import type { Sessions } from '../fold.ts';
import type { EventFile } from './inbox.ts';

/** A hook may be this long in handing over an event that it has written. */
const IN_FLIGHT_MS = 1000;

/**
 * After the clock is set back, waits that began "in the future" are dated before the events that are waiting.
 * Otherwise they would not age, and the next events would pass for stragglers.
 */
export function followClockBack(sessions: Sessions, [oldest]: EventFile[]): void {
  const now = new Date();
  const present = now.toISOString();
  for (const [id, session] of sessions) {
    // Another program's record is its own to keep.
    if (session.since <= present || session.source === 'file') continue;
    const since = new Date(Math.min(now.getTime(), oldest?.at ?? Infinity) - IN_FLIGHT_MS).toISOString();
    const notified = session.notified === session.since ? since : null;
    sessions.set(id, { ...session, since, updated_at: since, notified });
  }
}
