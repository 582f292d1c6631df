import { isRunning } from '../host/processes.ts';
import type { Pane, Server } from '../tmux/panes.ts';
import { loadServer } from '../tmux/panes.ts';
import type { Session } from './record.ts';
import { isAlive } from './record.ts';
/** By socket. A server that is not running is `undefined`; one that did not answer is left out. */
export type Servers = Map<string, Server | undefined>;

export async function loadServers(sockets: Iterable<string>): Promise<Servers> {
  const asked = [...new Set(sockets)].map(async (socket) => [socket, await loadServer(socket)] as const);
  const answers = await Promise.allSettled(asked);
  return new Map(answers.flatMap((answer) => (answer.status === 'fulfilled' ? [answer.value] : [])));
}

/** Sessions that a look at tmux could still change. */
export function isUnsettled(session: Session): boolean {
  const { tmux_server: server, dismissed, ended } = session;
  return isAlive(session) || (server !== null && !dismissed && ended !== 'replaced' && isRunning(server.pid));
}

export function socketsOf(sessions: Session[]): string[] {
  return sessions.flatMap((session) => session.tmux_server?.socket ?? []);
}

/** Pane ids start again on every server, so the server must be the very one. */
export function serverOf({ tmux_server: known }: Session, servers: Servers): Server | undefined {
  const server = known ? servers.get(known.socket) : undefined;
  const same =
    server && server.pid === known?.pid && (known.start_time ?? server.startTime) === server.startTime;
  return same ? server : undefined;
}

export function paneOf(session: Session, servers: Servers): Pane | undefined {
  return serverOf(session, servers)?.panes.get(session.tmux_pane_id ?? '');
}
