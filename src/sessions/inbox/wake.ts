import { type ChildProcess, spawn } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { caller } from '../../host/caller.ts';
import { readText } from '../../host/files.ts';
import { shipped } from '../../host/installation.ts';
import { isRunning } from '../../host/processes.ts';
import { statePath } from '../../store/paths.ts';
import { post } from './inbox.ts';
import { isWatcherCurrent } from './lease.ts';

/** Names a process that is on its way to being the watcher, so that nobody starts another meanwhile. */
export const startingFile = (): string => statePath('watcher.starting');

const STARTING_MS = 10_000;
/** For a process that mostly sleeps, a large heap, helper threads and the optimiser cost more than they save. */
const FRUGAL = ['--max-semi-space-size=1', '--single-threaded-gc', '--no-opt'];
/** What git, gh, ssh and the desktop need. The rest may be an agent's secrets, or say which pane started the watcher. */
const PASSED_ON =
  /^(PATH|HOME|SSH_AUTH_SOCK|KRB5CCNAME|USER|LANG|TZ|TMPDIR|(WAYLAND_)?DISPLAY|DBUS_SESSION_BUS_ADDRESS|XDG_\w+|GH_\w+|GITHUB_TOKEN|GIT_CONFIG_(GLOBAL|NOSYSTEM)|SSL_CERT_\w+|(HTTPS?|NO)_PROXY)$/i;

/** Sees to it that a watcher runs. */
export function wakeWatcher(): void {
  if (isWatcherCurrent() || isStarting()) return;
  try {
    markStarting(process.pid);
    markStarting(startWatcher().pid ?? 0);
  } catch {
    // Where that cannot be written a watcher could do nothing, and commands get by without one.
  }
}

/** For a change that no session will report. A watcher that is ending for want of work looks only at its inbox once more. */
export function tellWatcher(): void {
  post({ session: 'nobody', event: { type: 'noted' } });
  wakeWatcher();
}

/** In a session of its own, so that closing a pane does not end it. */
export function startWatcher(): ChildProcess {
  const needed = Object.entries(caller().env).filter(([name]) => PASSED_ON.test(name));
  const args = [...FRUGAL, shipped('bin', 'ad.cjs'), 'watch'];
  const env = { ...Object.fromEntries(needed), AGENT_DASHBOARD_DIR: statePath() };
  const watcher = spawn(process.execPath, args, { cwd: '/', env, detached: true, stdio: 'ignore' });
  watcher.unref();
  return watcher;
}

export function markStarting(pid: number): void {
  writeFileSync(startingFile(), `${pid}\n`, { mode: 0o600 });
}

export function isStarting(): boolean {
  const marked = statSync(startingFile(), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return Math.abs(Date.now() - marked) < STARTING_MS && isRunning(Number(readText(startingFile())));
}
