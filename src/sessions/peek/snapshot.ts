import { messageOf } from '../../errors.ts';
import { isWithin, realPath } from '../../host/files.ts';
import { ownAncestors } from '../../host/processes.ts';
import { isCurrentPane } from '../../tmux/here.ts';
import { adapterOf } from '../adapter-of.ts';
import { isAlive, type Session } from '../record.ts';
import { requireTranscript } from '../transcripts/open.ts';
import { type Activity, NO_ACTIVITY, readActivity } from './activity.ts';
import { safeLine } from './safe.ts';

export interface Snapshot extends Activity {
  schemaVersion: 1;
  sessionId: string;
  name: string;
  agent: string | null;
  state: Session['state'];
  reason: string | null;
  observedAt: string;
  subagents: { id: string; name: string | null; running: boolean }[];
  /** Why the transcript was not read. */
  warning: string | null;
}

/** What a session is doing. It fails where there is no transcript that is the session's own. */
export function peekAt(session: Session, name: string): Snapshot {
  const transcript = requireTranscript(session);
  const activity = readActivity(transcript, session.turn_began_at);
  // An interrupted or killed agent leaves calls that will never have a result.
  if (!isAlive(session) || ['idle_prompt', 'error'].includes(session.state)) activity.pendingTools = [];
  return snapshotOf(session, name, activity, transcript.reader.subagents?.(transcript.path));
}

/** For a list, where one unreadable transcript must not hide the others. */
export function peekOrExplain(session: Session, name: string): Snapshot {
  try {
    return peekAt(session, name);
  } catch (error) {
    return { ...snapshotOf(session, name, NO_ACTIVITY), warning: safeLine(messageOf(error), 500) };
  }
}

function snapshotOf(
  session: Session,
  name: string,
  activity: Activity,
  recorded: { id: string; name?: string }[] = [],
): Snapshot {
  const running = new Set(isAlive(session) ? session.subagents.map(({ id }) => id) : []);
  const subagents = new Map([...recorded, ...session.subagents].map((each) => [each.id, each.name]));
  return {
    schemaVersion: 1,
    sessionId: session.session_id,
    name: safeLine(name),
    agent: session.agent && safeLine(session.agent),
    state: session.state,
    reason: session.reason && safeLine(session.reason),
    observedAt: new Date().toISOString(),
    ...activity,
    subagents: [...subagents].map(([id, kind]) => ({
      id: safeLine(id),
      name: kind ? safeLine(kind) : null,
      running: running.has(id),
    })),
    warning: null,
  };
}

/** The live sessions that work in this directory or one that holds it, but for the one that is asking. */
export async function otherSessionsIn(directory: string, sessions: Session[]): Promise<Session[]> {
  const here = realPath(directory);
  const callers = await ownAncestors();
  return sessions.filter(
    (session) =>
      isAlive(session) &&
      !adapterOf(session)?.plain &&
      session.directory !== null &&
      isWithin(here, realPath(session.directory)) &&
      !callers.has(session.pid ?? 0) &&
      // An agent's sandbox may hide its processes, but passes on its environment.
      !isCurrentPane(session.tmux_server, session.tmux_pane_id),
  );
}
