import type { Sessions } from './fold.ts';

/**
 * After the clock is set back, waits that began "in the future" begin now. Otherwise they would not age,
 * and the next events would pass for stragglers.
 */
export function followClockBack(sessions: Sessions, now: number): void {
  const present = new Date(now).toISOString();
  for (const [id, session] of sessions) {
    // Another program's record is its own to keep.
    if (session.since <= present || session.source === 'file') continue;
    const notified = session.notified === session.since ? present : null;
    sessions.set(id, { ...session, since: present, updated_at: present, notified });
  }
}
