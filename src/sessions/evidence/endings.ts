import type { SessionEvent } from '../../agents/events.ts';
import { commandLineOf, isRunning } from '../../host/processes.ts';
import { mayBeCutOff, paneOf, type Servers, serverOf } from '../panes.ts';
import { isAlive, SERVER_GONE, type Session } from '../record.ts';

/** An end that the session has not reported, or that had another cause than it said. */
export async function endOf(session: Session, servers: Servers): Promise<SessionEvent | undefined> {
  if (!isAlive(session) && !mayBeCutOff(session)) return undefined;
  if (await hasLostServer(session, servers)) return { type: 'ended', how: 'crash', reason: SERVER_GONE };
  if (!isAlive(session)) return undefined;
  if (serverOf(session, servers)) {
    const pane = paneOf(session, servers);
    if (!pane) return { type: 'ended', how: 'hangup', reason: 'its pane was closed' };
    if (pane.dead) return { type: 'ended', how: 'crash', reason: 'its pane died' };
  }
  // A pane that we opened reports the exit itself, with its code.
  const vanished = session.pid !== null && session.launch_id === null && !isRunning(session.pid);
  return vanished ? { type: 'ended', how: 'crash', reason: 'its process is gone' } : undefined;
}

async function hasLostServer(session: Session, servers: Servers): Promise<boolean> {
  const known = session.tmux_server;
  if (!known || !servers.has(known.socket) || serverOf(session, servers)) return false;
  if (!isRunning(known.pid) || servers.get(known.socket)?.pid === known.pid) return true;
  // A cleaner of /tmp can take a server's socket, and its panes live on.
  return !/^\S*tmux\b(?!.*<defunct>)/.test(await commandLineOf(known.pid));
}
