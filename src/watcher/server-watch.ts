import { tellSilent } from '../sessions/inbox/lease.ts';
import { type Servers, surveyServers } from '../sessions/panes.ts';
import type { Session } from '../sessions/record.ts';
import { type PanePoller, startPanePoller } from '../tmux/pane-poller.ts';
import { listingOf } from '../tmux/panes.ts';
import { silentSockets } from '../tmux/silence.ts';
import { logFaults } from './log.ts';

/** The status line counts a wait's first minute in seconds. */
const SETTLED_MS = 60_000;

/** What the tmux servers look like. One on which no session stirs is left to a pane poller, and not asked again. */
export class ServerWatch {
  /** No session has changed for a while, and a pane poller would tell of any that did. */
  isAtRest = false;
  private readonly pollers = new Map<string, PanePoller>();
  private last: { servers: Servers; sessions: Session[] } = { servers: new Map(), sessions: [] };
  private changedAt = 0;
  private told: string | undefined;

  constructor(private readonly onChange: () => void) {}

  async load(sockets: Set<string>, sessions: Session[]): Promise<Servers> {
    const { last } = this;
    // A pane poller's word may be a second old, and a session that has changed may be in a pane newer than that.
    const areSame =
      sessions.length === last.sessions.length && sessions.every((each, at) => each === last.sessions[at]);
    if (!areSame) this.changedAt = performance.now();
    const calm = new Set([...sockets].filter((socket) => areSame && this.pollers.get(socket)?.isCalm));
    const servers = await surveyServers([...sockets].filter((socket) => !calm.has(socket)));
    this.noteSilence();

    for (const [socket, server] of servers) {
      this.pollers.get(socket)?.stop();
      this.pollers.delete(socket);
      if (!areSame || !server) continue;
      const panes = new Set(sessions.flatMap(({ tmux_pane_id }) => tmux_pane_id ?? []));
      const isUnchanged = (listing = '') =>
        listing === server.listing || listingOf(panes, listing) === listingOf(panes, server.listing);
      if (isUnchanged(last.servers.get(socket)?.listing))
        this.pollers.set(socket, startPanePoller(socket, isUnchanged, this.onChange));
    }
    for (const socket of calm) servers.set(socket, last.servers.get(socket));
    this.last = { servers: new Map(servers), sessions };
    this.isAtRest =
      performance.now() - this.changedAt > SETTLED_MS &&
      sessions.every(({ tmux_server }) => this.pollers.get(tmux_server?.socket ?? '')?.isCalm);
    return servers;
  }

  close(): void {
    for (const poller of this.pollers.values()) poller.stop();
  }

  private noteSilence(): void {
    const silent = silentSockets();
    if (silent.join() !== this.told) logFaults('note the silent servers', () => tellSilent(silent));
    this.told = silent.join();
  }
}
