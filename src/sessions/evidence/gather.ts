import type { Observer } from '../../agents/adapter.ts';
import type { Facts, SessionEvent, Sighting } from '../../agents/events.ts';
import { ADAPTERS } from '../../agents/registry.ts';
import { isShell } from '../../agents/shell/adapter.ts';
import type { Pane } from '../../tmux/panes.ts';
import type { Look } from '../../tmux/quiet.ts';
import { screensOf } from '../../tmux/screens.ts';
import { adapterOf } from '../adapter-of.ts';
import type { Delivery } from '../inbox/inbox.ts';
import { paneOf, type Servers, serverOf, socketsOf } from '../panes.ts';
import { isAlive, type Session, type Source } from '../record.ts';
import { endOf } from './endings.ts';
import { scriptsIn } from './scripts.ts';

type Finding = [Source, SessionEvent, Facts?];

/** Checks sessions against the best evidence that each has. Costs at most one more tmux call per server. */
export async function gatherEvidence(sessions: Session[], servers: Servers, at: number): Promise<Delivery[]> {
  const deliveries: Delivery[] = [];
  const deliver = (session: Session, [source, event, facts]: Finding) =>
    deliveries.push({ session: session.session_id, source, event, facts, at });
  const undecided: Session[] = [];
  const shells: Session[] = [];

  for (const session of sessions) {
    const pane = paneOf(session, servers);
    const end = await endOf(session, servers);
    if (end) deliver(session, ['process', end]);
    else if (isAlive(session)) {
      const finding = glance(session, pane);
      if (pane && session.quiet && isShell(pane.command)) shells.push(session);
      else if (finding) deliver(session, finding);
      else if (pane && (observerOf(session).screen || mayGreet(session, at))) undecided.push(session);
      const title = pane && titleOf(session, pane);
      if (title && title.text !== session.title) deliver(session, ['pane', { type: 'noted' }, { title }]);
    }
    if (!pane && serverOf(session, servers)) deliver(session, ['pane', { type: 'dismissed' }]);
    if (session.unread && pane?.watched) deliver(session, ['pane', { type: 'seen' }]);
  }

  for (const [session, pane, screen] of await lookInto(undecided, servers, screensOf)) {
    const finding = readScreen(session, screen, pane, at);
    if (finding) deliver(session, finding);
  }
  for (const [session, pane, script] of await lookInto(shells, servers, scriptsIn)) {
    const finding = glance(session, { ...pane, command: script || pane.command });
    if (finding) deliver(session, finding);
  }
  return deliveries;
}

/** One look for each server. */
async function lookInto(
  sessions: Session[],
  servers: Servers,
  look: Look<string>,
): Promise<[Session, Pane, string][]> {
  const found: [Session, Pane, string][] = [];
  for (const socket of new Set(socketsOf(sessions))) {
    const placed = sessions.flatMap((session) => {
      const pane = session.tmux_server?.socket === socket && paneOf(session, servers);
      return pane ? { session, pane } : [];
    });
    const answers = await look(
      socket,
      placed.map(({ pane }) => pane),
    );
    for (const { session, pane } of placed) {
      const answer = answers.get(pane.id);
      if (answer !== undefined) found.push([session, pane, answer]);
    }
  }
  return found;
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
