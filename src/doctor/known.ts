import { existsSync } from 'node:fs';
import { wire, wiredSockets, wiringChoice } from '../board/servers.ts';
import { loadUserSettings } from '../config/load.ts';
import { rememberedRepositories } from '../config/repositories.ts';
import type { Settings } from '../config/schema.ts';
import { findCheckout, type Repository } from '../git/repository.ts';
import { currentDirectory } from '../host/caller.ts';
import { isRunning } from '../host/processes.ts';
import { storedSessions } from '../sessions/files.ts';
import { isAlive, type Session } from '../sessions/record.ts';
import { isRetired } from '../setup/retired.ts';
import { statePath } from '../store/paths.ts';
import { loadTasks, type Task } from '../tasks/record.ts';
import { readOption } from '../tmux/options.ts';
import { loadServer, type Server } from '../tmux/panes.ts';
import { about, type Finding, type Repair } from './finding.ts';

/** Damaged records and wrong settings each have a link that names them, once. */
export const quietly = (): void => {};

export function userSettings(): Settings {
  try {
    return loadUserSettings(quietly);
  } catch {
    return {};
  }
}

/** Before its first use and after `ad uninstall`, nothing that `ad` makes for itself is missed. */
export function isInUse(): boolean {
  return !isRetired() && ['bin', 'inbox', 'tasks', 'servers'].some((folder) => existsSync(statePath(folder)));
}

/** After a restart of the machine, records still say that sessions are alive which are not. */
export function runningSessions(): Session[] {
  return storedSessions(quietly).filter(
    (each) => isAlive(each) && isRunning(each.pid ?? each.tmux_server?.pid ?? 0),
  );
}

export function tasksIn({ commonDir }: Repository): Task[] {
  return loadTasks(quietly).filter(({ repository }) => repository.commonDir === commonDir);
}

export const labelOf = ({ repository, name }: Task): string => `${repository.name}/${name}`;

/** Those that `ad` has changed or has tasks in, and the one that we are in. */
export async function knownRepositories(): Promise<Repository[]> {
  const folders = new Set([...rememberedRepositories(quietly), currentDirectory()]);
  const checkouts = await Promise.all(
    [...folders].map((folder) => findCheckout(folder).catch(() => undefined)),
  );
  const all = [...checkouts, ...loadTasks(quietly)].flatMap((each) => each?.repository ?? []);
  return [...new Map(all.map((each) => [each.commonDir, each])).values()].filter(({ commonDir }) =>
    existsSync(commonDir),
  );
}

/** The running tmux servers in which the user has asked for the segment. */
export async function wiredServers(): Promise<Server[]> {
  const servers = new Map<string, Server>();
  for (const socket of [undefined, ...wiredSockets(quietly)]) {
    const server = await loadServer(socket);
    if (server && (wiringChoice(server.socket, quietly) ?? (await readOption(socket, '@ad_launcher'))))
      servers.set(server.socket, server);
  }
  return [...servers.values()];
}

export function rewiring(socket: string): Repair {
  return { did: `wired the tmux server at ${socket}`, run: () => wire(socket, userSettings()) };
}

/** A server is named only where there are several. */
export async function aboutServers(
  servers: Server[],
  check: (socket: string) => Promise<Finding>,
): Promise<Finding[]> {
  const findings = await Promise.all(servers.map(({ socket }) => about(socket, () => check(socket))));
  return servers.length > 1 ? findings : findings.map((each) => ({ ...each, subject: undefined }));
}
