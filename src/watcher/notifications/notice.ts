import type { Sessions } from '../../sessions/fold.ts';
import { paneOf, type Servers } from '../../sessions/panes.ts';
import { isAlive, type Session } from '../../sessions/record.ts';
import { isDialog } from '../../sessions/states.ts';
import { oneLine } from '../../text/plain.ts';

export interface Notice {
  name: string;
  state: string;
  reason: string;
  /** The task and what it needs. */
  title: string;
  urgent: boolean;
}

/** A dialog that is approved automatically, or a turn that goes straight on, is over by then. */
const MOMENT_MS = 2000;
/** What is older than this happened while no watcher ran, and is no longer news. */
const STALE_MS = 10 * 60_000;

const NEEDS: Record<string, string> = {
  permission: 'needs permission',
  plan: 'has a plan to review',
  question: 'has a question',
  error: 'failed',
};

/** Whether a session is in a wait that the user has not been told of. Goes by the state before pins. */
export function isDue(session: Session, now: number): boolean {
  const waited = now - Date.parse(session.since);
  // An ended session cannot go on, and the watcher may be about to end.
  const hasLasted = waited >= MOMENT_MS || !isAlive(session);
  const isNews = isDialog(session.state) || (session.unread && session.outcome !== 'interrupted');
  return isNews && hasLasted && waited < STALE_MS && session.notified !== session.since;
}

/** Marks each wait as told before it is, so that a watcher which is killed never tells it twice. */
export function takeDueNotices(sessions: Sessions, servers: Servers): Session[] {
  const due = [...sessions.values()].filter((session) => isDue(session, Date.now()));
  for (const session of due) sessions.set(session.session_id, { ...session, notified: session.since });
  return due.filter((session) => !paneOf(session, servers)?.watched);
}

export function noticeOf(session: Session, label: string): Notice {
  const name = oneLine(label);
  const need = session.resumes_at ? 'has hit its usage limit' : NEEDS[session.state];
  const reason = oneLine(
    (need ? (session.reason ?? session.title) : (session.title ?? session.reason)) ?? '',
  );
  return {
    name,
    state: session.state,
    reason,
    title: `${name} ${need ?? 'has finished'}`,
    urgent: need !== undefined,
  };
}
