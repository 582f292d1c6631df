import { loadServers, type Servers } from '../sessions/panes.ts';
import type { Session } from '../sessions/record.ts';
import { type Lookout, postLookout } from '../tmux/lookout.ts';

/** What the tmux servers look like. One on which nothing happens is left to a lookout, and not asked again. */
export class ServerWatch {
  private readonly lookouts = new Map<string, Lookout>();
  private last: { servers: Servers; sessions: Session[] } = { servers: new Map(), sessions: [] };

  constructor(private readonly onChange: () => void) {}

  async load(sockets: Set<string>, sessions: Session[]): Promise<Servers> {
    const { last } = this;
    // A lookout's word may be a second old, and a session that has changed may be in a pane newer than that.
    const areSame =
      sessions.length === last.sessions.length && sessions.every((each, at) => each === last.sessions[at]);
    const calm = new Set([...sockets].filter((socket) => areSame && this.lookouts.get(socket)?.isCalm));
    const servers = await loadServers([...sockets].filter((socket) => !calm.has(socket)));

    for (const [socket, server] of servers) {
      this.lookouts.get(socket)?.stop();
      this.lookouts.delete(socket);
      if (areSame && server && server.listing === last.servers.get(socket)?.listing)
        this.lookouts.set(socket, postLookout(server, this.onChange));
    }
    for (const socket of calm) servers.set(socket, last.servers.get(socket));
    this.last = { servers: new Map(servers), sessions };
    return servers;
  }

  close(): void {
    for (const lookout of this.lookouts.values()) lookout.stop();
  }
}
