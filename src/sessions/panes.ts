import { isRunning } from '../host/processes.ts';
import { loadServer, loadServerPromptly, type Pane, type Server } from '../tmux/panes.ts';
import { isAlive, type Session, wentUnheard } from './record.ts';

/** By socket. A server that is not running is `undefined`; one that did not answer is left out. */
export type Servers = Map<string, Server | undefined>;

/** How soon after the end of an agent that was started by hand its server's end counts as the cause. */
const TOGETHER_MS = 5000;

export async function loadServers(
  sockets: Iterable<string>,
  load: (socket: string) => Promise<Server | undefined> = loadServer,
): Promise<Servers> {
  const asked = [...new Set(sockets)].map(async (socket) => [socket, await load(socket)] as const);
  const answers = await Promise.allSettled(asked);
  return new Map(answers.flatMap((answer) => (answer.status === 'fulfilled' ? [answer.value] : [])));
}

/** For a look at every server, where none is worth waiting for. */
export function surveyServers(sockets: Iterable<string>): Promise<Servers> {
  return loadServers(sockets, loadServerPromptly);
}

/** Sessions that a look at tmux could still change. */
export function isUnsettled(session: Session): boolean {
  const { tmux_server: server, dismissed, ended } = session;
  if (isAlive(session)) return !session.on_host;
  if (server === null || dismissed || ended === 'replaced') return false;
  return mayBeCutOff(session) || isRunning(server.pid);
}

/** Agents take leave as usual when their terminal goes, so only tmux can tell whether this one meant to. */
export function mayBeCutOff(session: Session): boolean {
  const isRecent = () => Math.abs(Date.now() - Date.parse(session.since)) < TOGETHER_MS;
  return wentUnheard(session) && !session.dismissed && (session.launch_id !== null || isRecent());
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

/** For one on a host, it is the pane here that shows it. */
export function paneOf(session: Session, servers: Servers): Pane | undefined {
  if (session.on_host)
    return [...servers.values()]
      .flatMap((server) => [...(server?.panes.values() ?? [])])
      .find(({ task }) => task === session.task_id);
  return serverOf(session, servers)?.panes.get(session.tmux_pane_id ?? '');
}
