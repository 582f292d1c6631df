import { spawn } from 'node:child_process';
import { statSync, utimesSync } from 'node:fs';
import { readText } from '../host/files.ts';
import { shipped } from '../host/installation.ts';
import { isRunning } from '../host/processes.ts';
import { statePath } from '../store/paths.ts';

/** Holds the watcher's process id. Its time is when the watcher must have renewed it by. */
export const WATCHER_PID_FILE = statePath('watcher.pid');

const LEASE_MS = 5000;

export function renewLease(): void {
  const expiry = new Date(Date.now() + LEASE_MS);
  utimesSync(WATCHER_PID_FILE, expiry, expiry);
}

export function isWatcherRunning(): boolean {
  const expiry = statSync(WATCHER_PID_FILE, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  // After a restart of the machine, the id may be some other program's.
  return expiry > Date.now() && isRunning(Number(readText(WATCHER_PID_FILE)));
}

/** Starts the watcher, in a session of its own so that closing a pane does not end it. */
export function wakeWatcher(): void {
  if (isWatcherRunning()) return;
  const { PATH, HOME, LANG, TMPDIR } = process.env;
  const args = ['--max-semi-space-size=1', shipped('bin', 'ad.cjs'), 'watch'];
  const env = { PATH, HOME, LANG, TMPDIR, AGENT_DASHBOARD_DIR: statePath() };
  spawn(process.execPath, args, { cwd: '/', env, detached: true, stdio: 'ignore' }).unref();
}
