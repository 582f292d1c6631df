import type { Observer } from '../../agents/adapter.ts';
import type { Evidence, Facts, SessionEvent } from '../../agents/events.ts';
import { ADAPTERS } from '../../agents/registry.ts';
import { isShell, scriptRunBy } from '../../agents/shell/adapter.ts';
import { commandLineOf, foregroundCommands, isRunning } from '../../host/processes.ts';
import { isHosted } from '../../store/paths.ts';
import { capturePane, type Pane } from '../../tmux/panes.ts';
import { type Look, screensOf, unlessQuiet } from '../../tmux/screens.ts';
import { adapterOf } from '../adapter-of.ts';
import type { Delivery } from '../inbox/inbox.ts';
import { loadServers, mayBeCutOff, paneOf, type Servers, serverOf, socketsOf } from '../panes.ts';
import { isAlive, SERVER_GONE, type Session, type Source, workBehind } from '../record.ts';

type Finding = [Source, SessionEvent, Facts?];

/** Checks sessions against the best evidence that each has. Costs at most one more tmux call per server. */
export async function gatherEvidence(sessions: Session[], servers: Servers, at: number): Promise<Delivery[]> {
  const deliveries: Delivery[] = [];
  const deliver = (session: Session, [source, event, facts]: Finding) => {
    // Without hooks this dates the end of a turn, and what the agent wrote while we looked is part of that.
    const isEnd = session.pid === null && event.type === 'sighted' && event.state === 'idle_prompt';
    deliveries.push({ session: session.session_id, source, event, facts, at: isEnd ? Date.now() : at });
  };
  const undecided: Session[] = [];
  const shells: Session[] = [];
  const behind = sessions.filter(({ out_of_sight }) => out_of_sight);

  for (const session of sessions) {
    const pane = paneOf(session, servers);
    const end = await endOf(session, servers);
    if (end) deliver(session, ['process', end]);
    // With two conversations in one pane, nothing tells which of them it shows.
    else if (session.out_of_sight || workBehind(session, behind)) {
      const finding = fromFileOrPane(session, undefined);
      if (finding) deliver(session, finding);
    } else if (isAlive(session)) {
      const finding = fromFileOrPane(session, pane);
      if (pane && session.quiet && isShell(pane.command)) shells.push(session);
      else if (finding) deliver(session, finding);
      else if (pane && (observerOf(session).screen || mayGreet(session, at))) undecided.push(session);
      const title = pane && titleOf(session, pane);
      if (title && title.text !== session.title) deliver(session, ['pane', { type: 'noted' }, { title }]);
    }
    if (!pane && serverOf(session, servers)) deliver(session, ['pane', { type: 'dismissed' }]);
    // A host cannot tell whether the window that shows its pane is in view.
    if (session.unread && pane?.watched && !isHosted()) deliver(session, ['pane', { type: 'seen' }]);
  }

  for (const [session, pane, screen] of await lookInto(undecided, servers, screensOf)) {
    const finding = readScreen(session, screen, pane, at);
    if (finding) deliver(session, finding);
  }
  for (const [session, pane, script] of await lookInto(shells, servers, scriptsIn)) {
    const finding = fromFileOrPane(session, { ...pane, command: script || pane.command });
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

function observerOf(session: Session): Observer {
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
  const evidence = observerOf(session).screen?.(screen, pane, session);
  return evidence && sighted('screen', evidence);
}

function sighted(source: Source, evidence: Evidence): Finding {
  return [source, { type: 'sighted', ...evidence }];
}

/** The evidence that costs no call to tmux. */
function fromFileOrPane(session: Session, pane: Pane | undefined): Finding | undefined {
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

/** The script that each pane's shell has started, or the empty string. tmux names only its interpreter. */
const scriptsIn = unlessQuiet(async (_socket, panes) => {
  const commands = await foregroundCommands(panes.map(({ pid }) => pid));
  return new Map(panes.map(({ id, pid }) => [id, scriptRunBy(commands.get(pid) ?? []) ?? '']));
});

/** An end that the session has not reported, or that had another cause than it said. */
async function endOf(session: Session, servers: Servers): Promise<SessionEvent | undefined> {
  if (!isAlive(session) && !mayBeCutOff(session)) return undefined;
  if (await hasLostServer(session, servers)) return { type: 'ended', how: 'crash', reason: SERVER_GONE };
  if (!isAlive(session)) return undefined;
  if (session.may_exit && session.pid && !isRunning(session.pid)) return { type: 'ended', how: 'exit' };
  if (serverOf(session, servers)) {
    const pane = paneOf(session, servers);
    if (!pane) return { type: 'ended', how: 'hangup', reason: 'its pane was closed' };
    if (pane.dead) return { type: 'ended', how: 'crash', reason: 'its pane died' };
  }
  // A pane that we opened reports the exit itself, with its code.
  const isTold = session.launch_id !== null && !session.out_of_sight;
  const vanished = session.pid !== null && !isTold && !isRunning(session.pid);
  return vanished ? { type: 'ended', how: 'crash', reason: 'its process is gone' } : undefined;
}

async function hasLostServer(session: Session, servers: Servers): Promise<boolean> {
  const known = session.tmux_server;
  if (!known || !servers.has(known.socket) || serverOf(session, servers)) return false;
  if (!isRunning(known.pid) || servers.get(known.socket)?.pid === known.pid) return true;
  // A cleaner of /tmp can take a server's socket, and its panes live on.
  return !/^\S*tmux\b(?!.*<defunct>)/.test(await commandLineOf(known.pid));
}

/** What each source of evidence says just now, in the order in which they count. */
export async function surveyEvidence(session: Session): Promise<{ source: string; says: string }[]> {
  const observer = isAlive(session) ? observerOf(session) : {};
  const pane = paneOf(session, await loadServers(socketsOf([session])));
  const screen = pane && observer.screen && (await capturePane(session.tmux_server?.socket, pane.id));
  const told = (evidence: Evidence | undefined) =>
    evidence
      ? `${evidence.state}${evidence.reason ? `: ${evidence.reason}` : ''}`
      : 'nothing that ad recognises';
  const sources = {
    process: session.pid && `${session.pid} is ${isRunning(session.pid) ? 'running' : 'gone'}`,
    tmux: session.tmux_pane_id && `${session.tmux_pane_id} ${pane ? `runs ${pane.command}` : 'is gone'}`,
    'status-file': observer.statusFile && told(observer.statusFile(session)),
    pane: pane && observer.pane && told(observer.pane(pane, session)),
    screen: screen && told(observer.screen?.(screen, pane, session)),
  };
  return Object.entries(sources).flatMap(([source, says]) => (says ? { source, says } : []));
}
