import { isWithin, realPath } from '../../host/files.ts';
import { ownAncestors } from '../../host/processes.ts';
import { isCurrentPane } from '../../tmux/here.ts';
import { adapterOf } from '../adapter-of.ts';
import { isAlive, type Session } from '../record.ts';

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
