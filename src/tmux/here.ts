import { caller } from '../host/caller.ts';

export interface ServerAddress {
  socket: string;
  pid: number;
}

/** Reads the value of `$TMUX`: socket, server pid and session. */
export function parseServer(variable: string | undefined): ServerAddress | undefined {
  const [, socket, pid] = /^(.+),(\d+),-?\d+$/.exec(variable ?? '') ?? [];
  return socket ? { socket, pid: Number(pid) } : undefined;
}

export function currentServer(): ServerAddress | undefined {
  return parseServer(caller().env.TMUX);
}

/** The pane that this process runs in. A popup or a key binding has none. */
export function currentPane(): string | undefined {
  return (currentServer() && caller().env.TMUX_PANE) || undefined;
}

export function isCurrentPane(server: ServerAddress | null, pane: string | null): boolean {
  const here = currentServer();
  return pane === currentPane() && server?.socket === here?.socket && server?.pid === here?.pid;
}
