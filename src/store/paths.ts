import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

const root = resolve(process.env.AGENT_DASHBOARD_DIR || join(homedir(), '.agent-dashboard'));

/** A path in the state folder. */
export function statePath(...path: string[]): string {
  return join(root, ...path);
}

/** A folder in the state folder, made if need be, for its owner only. */
export function ensureStateFolder(...path: string[]): string {
  const folder = statePath(...path);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}
