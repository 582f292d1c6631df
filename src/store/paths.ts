import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { caller, currentDirectory, homeFolder } from '../host/caller.ts';

/** A path in the state folder. */
export function statePath(...path: string[]): string {
  const root = caller().env.AGENT_DASHBOARD_DIR || join(homeFolder(), '.agent-dashboard');
  return join(resolve(currentDirectory(), root), ...path);
}

/** A folder in the state folder, made if need be, for its owner only. */
export function ensureStateFolder(...path: string[]): string {
  const folder = statePath(...path);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** Whether this is the copy on a host, which runs tasks for another machine. */
export const isHosted = (): boolean => existsSync(statePath('hosted'));
