import type { Observer } from '../agents/adapter.ts';
import type { Facts, SessionEvent, Sighting } from '../agents/events.ts';
import { ADAPTERS } from '../agents/registry.ts';
import { isRunning } from '../host/processes.ts';
import { loadServer, type Pane, type Server } from '../tmux/panes.ts';
import { screensOf } from '../tmux/screens.ts';
import { adapterOf } from './adapter-of.ts';
import type { Delivery } from './inbox.ts';
import { isAlive, type Session, type Source } from './record.ts';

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

type Finding = [Source, SessionEvent, Facts?];

/** Checks sessions against the best evidence that each has. Costs at most one more tmux call per server. */
export async function gatherEvidence(sessions: Session[], servers: Servers, at: number): Promise<Delivery[]> {
  const deliveries: Delivery[] = [];
  const deliver = (session: Session, [source, event, facts]: Finding) =>
    deliveries.push({ session: session.session_id, source, event, facts, at });
  const undecided: Session[] = [];

  for (const session of sessions) {
    const pane = paneOf(session, servers);
    const end = isAlive(session) ? endOf(session, servers) : undefined;
    if (end) deliver(session, ['process', end]);
    else if (isAlive(session)) {
      const finding = glance(session, pane);
      if (finding) deliver(session, finding);
      else if (pane && (observerOf(session).screen || mayGreet(session, at))) undecided.push(session);
      const title = pane && titleOf(session, pane);
      if (title) deliver(session, ['pane', { type: 'noted' }, { title }]);
    }
    if (!pane && serverOf(session, servers)) deliver(session, ['pane', { type: 'dismissed' }]);
    if (session.unread && pane?.watched) deliver(session, ['pane', { type: 'seen' }]);
  }

  for (const socket of new Set(socketsOf(undecided))) {
    const here = undecided.filter((session) => session.tmux_server?.socket === socket);
    const screens = await screensOf(
      socket,
      here.flatMap((session) => paneOf(session, servers) ?? []),
    );
    for (const session of here) {
      const finding = readScreen(
        session,
        screens.get(session.tmux_pane_id ?? '') ?? '',
        paneOf(session, servers),
        at,
      );
      if (finding) deliver(session, finding);
    }
  }
  return deliveries;
}

export function observerOf(session: Session): Observer {
  const adapter = adapterOf(session);
  // A script is run by a shell too, which must not pass for one at its prompt.
  return adapter?.plain && !session.quiet ? { title: adapter.observe?.title } : (adapter?.observe ?? {});
}

/** How long a command of an unknown name has to show that it is an agent. */
const GREETING_MS = 30_000;

function mayGreet(session: Session, at: number): boolean {
  const isUnknown = session.launch?.undetected === true && adapterOf(session)?.plain === true;
  return isUnknown && at - Date.parse(session.since) < GREETING_MS;
}

function readScreen(
  session: Session,
  screen: string,
  pane: Pane | undefined,
  at: number,
): Finding | undefined {
  const greeter = mayGreet(session, at) && ADAPTERS.find(({ greeting }) => greeting?.test(screen));
  if (greeter) return ['screen', { type: 'detected' }, { agent: greeter.name }];
  const sighting = observerOf(session).screen?.(screen, pane, session);
  return sighting && sighted('screen', sighting);
}

function sighted(source: Source, sighting: Sighting): Finding {
  return [source, { type: 'sighted', ...sighting }];
}

function endOf(session: Session, servers: Servers): SessionEvent | undefined {
  if (session.tmux_server && servers.has(session.tmux_server.socket)) {
    if (!serverOf(session, servers))
      return { type: 'ended', how: 'crash', reason: 'its tmux server is gone' };
    const pane = paneOf(session, servers);
    if (!pane) return { type: 'ended', how: 'hangup', reason: 'its pane was closed' };
    if (pane.dead) return { type: 'ended', how: 'crash', reason: 'its pane died' };
  }
  // A pane that we opened reports the exit itself, with its code.
  const vanished = session.pid !== null && session.launch_id === null && !isRunning(session.pid);
  return vanished ? { type: 'ended', how: 'crash', reason: 'its process is gone' } : undefined;
}

/** The evidence that costs no call to tmux. */
function glance(session: Session, pane: Pane | undefined): Finding | undefined {
  const observer = observerOf(session);
  const fromFile = observer.statusFile?.(session);
  if (fromFile) return sighted('status-file', fromFile);
  const fromPane = pane && observer.pane?.(pane, session);
  return fromPane && sighted('pane', fromPane);
}

function titleOf(session: Session, pane: Pane): Facts['title'] {
  const text = observerOf(session).title?.(pane);
  const plain = adapterOf(session)?.plain;
  return text ? { text, source: plain ? 'terminal' : 'agent' } : undefined;
}
