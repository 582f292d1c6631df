import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { version } from '../../package.json';
import { DEFAULTS } from '../config/defaults.ts';
import { loadUserSettings } from '../config/load.ts';
import type { Settings } from '../config/schema.ts';
import { Failure } from '../errors.ts';
import { caller } from '../host/caller.ts';
import { readText } from '../host/files.ts';
import { shipped } from '../host/installation.ts';
import type { Route } from '../ssh/connection.ts';
import { digest } from '../store/digest.ts';
import { statePath } from '../store/paths.ts';
import { loadRecord } from '../store/read.ts';
import { saveRecord, writeAtomically } from '../store/write.ts';

/** Another machine that runs tasks, as the user's settings have it. */
export interface Host {
  name: string;
  destination: string;
  path?: string;
  max_running: number;
  copy_included: boolean;
}

export const [ANY, LOCAL] = ['any', 'local'];
export const isHostName = (name: string): boolean =>
  /^[a-z0-9][a-z0-9_-]{0,31}$/.test(name) && name !== ANY && name !== LOCAL;

export function hostsIn({ hosts = {} }: Settings = loadUserSettings(() => {})): Host[] {
  const usual = { max_running: DEFAULTS['hosts.max_running'], copy_included: false };
  return Object.entries(hosts).flatMap(([name, host]) =>
    isHostName(name) ? { name, destination: name, ...usual, ...host } : [],
  );
}

export function requireHost(name: string): Host {
  const host = hostsIn().find((each) => each.name === name);
  if (host) return host;
  throw new Failure(`There is no host called "${name}".`, {
    code: 'no_host',
    hint: 'See them with "ad host ls", or add one with: ad host add <name> <destination>',
  });
}

/** Under the home folder there. Each state folder has its own, so that two machines can share a host. */
export function folderOn({ name }: Pick<Host, 'name'>): string {
  const file = statePath('hosts', '.id');
  if (!existsSync(file)) writeAtomically(file, randomUUID());
  return `.ad-host/${digest(readText(file) ?? '', name).slice(0, 8)}`;
}

/** A host that lacks this one gets it, so the two ends always speak alike. */
export function buildFor({ path = '' }: Host): string {
  const code = readFileSync(shipped('dist', 'main.js'), 'latin1');
  return `ad-${version}-${digest(code, path).slice(0, 8)}`;
}

export const NOT_INSTALLED = 97;

/** The script that runs `ad` there. Its words need no quotes. */
export function scriptFor(host: Host, ...words: string[]): string {
  const run = `"$HOME/${folderOn(host)}/${buildFor(host)}/run"`;
  return `[ -x ${run} ] || exit ${NOT_INSTALLED}; exec ${run} ${words.join(' ')}`;
}

/** ssh adds 17 bytes while it makes the socket, and macOS allows 104. */
export function controlSocketOf({ name }: Host): string | undefined {
  const path = statePath('hosts', `${name}.ssh`);
  return Buffer.byteLength(path) < 87 && !/[%$]/.test(path) ? path : undefined;
}

/** Over the watcher's connection, where there is one. */
export function routeTo(host: Host): Route {
  const socket = controlSocketOf(host);
  const agent = loadReach(host.name)?.agent;
  return {
    ...host,
    flags: socket && existsSync(socket) ? ['-S', socket, '-o', 'ControlMaster=no'] : [],
    // tmux outlives the login whose ssh agent it was started with.
    env: agent && !existsSync(caller().env.SSH_AUTH_SOCK ?? '') ? { SSH_AUTH_SOCK: agent } : {},
  };
}

const reachSchema = z.object({
  schema_version: z.literal(1),
  last_seen: z.nullable(z.string()),
  version: z.nullable(z.string()),
  /** Why the last try failed. */
  problem: z.optional(z.string()),
  /** Nothing tries again until a command of the user's has got through. */
  refused: z.optional(z.boolean()),
  /** The socket of the ssh agent that last let us in. */
  agent: z.optional(z.string()),
});

/** How the last try to reach a host went. */
export type Reach = z.infer<typeof reachSchema>;

const reachPath = (name: string): string => statePath('hosts', `${name}.json`);

export function loadReach(name: string): Reach | undefined {
  return loadRecord(reachPath(name), reachSchema, () => {});
}

export function noteReached({ name }: Host): void {
  const agent = [caller().env.SSH_AUTH_SOCK, loadReach(name)?.agent].find((path) => path && existsSync(path));
  const reach: Reach = { schema_version: 1, last_seen: new Date().toISOString(), version, agent };
  saveRecord(reachPath(name), reach, { fsync: false });
}

export function noteUnreached({ name }: Host, { message, code }: Failure): void {
  const before = loadReach(name) ?? { schema_version: 1, last_seen: null, version: null };
  const reach: Reach = { ...before, problem: message, refused: code === 'host_refused' };
  saveRecord(reachPath(name), reach, { fsync: false });
}

export function forgetReach({ name }: Host): void {
  rmSync(reachPath(name), { force: true });
}
