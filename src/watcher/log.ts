import { appendFileSync, renameSync, statSync } from 'node:fs';
import { messageOf } from '../errors.ts';
import { statePath } from '../store/paths.ts';
import { oneLine } from '../text/plain.ts';

export const watcherLogFile = (): string => statePath('watcher.log');
const LOG_LIMIT = 256 * 1024;
const REMEMBERED = 200;

const said = new Set<string>();

/** Says each thing once, since a fault that lasts is met on every round. */
export function log(message: string): void {
  if (said.has(message)) return;
  if (said.size >= REMEMBERED) said.clear();
  said.add(message);
  try {
    if ((statSync(watcherLogFile(), { throwIfNoEntry: false })?.size ?? 0) > LOG_LIMIT)
      renameSync(watcherLogFile(), `${watcherLogFile()}.old`);
    appendFileSync(watcherLogFile(), `${new Date().toISOString()} ${oneLine(message, 500)}\n`, {
      mode: 0o600,
    });
  } catch {
    // On a full disk there is nowhere left to complain, and the status line still needs the watcher.
  }
}

/** For work whose failure must not keep the watcher from the rest. */
export function logFaults<T>(what: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    // Each attempt at an atomic write has a number of its own, and would pass for a new fault.
    log(`Could not ${what}: ${messageOf(error).replace(/\.\d+'$/, "'")}`);
    return undefined;
  }
}
