import { spawn } from 'node:child_process';
import { statSync, utimesSync } from 'node:fs';
import { readText } from '../host/files.ts';
import { shipped } from '../host/installation.ts';
import { isRunning } from '../host/processes.ts';
import { statePath } from '../store/paths.ts';

/** Holds the watcher's process id. Its time is when the watcher must have renewed it by. */
export const WATCHER_PID_FILE = statePath('watcher.pid');

const LEASE_MS = 5000;
/** What git, gh and the desktop need. The rest may be an agent's secrets, or say which pane started the watcher. */
const PASSED_ON =
  /^(PATH|HOME|USER|LANG|TZ|TMPDIR|(WAYLAND_)?DISPLAY|DBUS_SESSION_BUS_ADDRESS|XDG_\w+|GH_\w+|GITHUB_TOKEN|GIT_CONFIG_(GLOBAL|NOSYSTEM)|SSL_CERT_\w+|(HTTPS?|NO)_PROXY)$/i;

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
  const needed = Object.entries(process.env).filter(([name]) => PASSED_ON.test(name));
  const args = ['--max-semi-space-size=1', shipped('bin', 'ad.cjs'), 'watch'];
  const env = { ...Object.fromEntries(needed), AGENT_DASHBOARD_DIR: statePath() };
  spawn(process.execPath, args, { cwd: '/', env, detached: true, stdio: 'ignore' }).unref();
}
