import { rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { version } from '../../../package.json';
import { readText } from '../../host/files.ts';
import { isRunning } from '../../host/processes.ts';
import { statePath } from '../../store/paths.ts';
import { isOlder } from '../../text/versions.ts';

/** Holds the watcher's process id. Its time is when the watcher must have renewed it by. */
export const watcherPidFile = (): string => statePath('watcher.pid');
/** The process id again, since a watcher of 0.1.0 leaves this file as it finds it, then the version. */
const versionFile = (): string => statePath('watcher.version');
/** The sockets of the tmux servers that the watcher is waiting to hear from, one to a line. */
const silentFile = (): string => statePath('watcher.silent');

const LEASE_MS = 5000;

export function takeLease(): void {
  writeFileSync(versionFile(), `${process.pid} ${version}\n`, { mode: 0o600 });
  writeFileSync(watcherPidFile(), `${process.pid}\n`, { mode: 0o600 });
  renewLease();
}

/** Tells commands that the records are up to date, so that they need not check the evidence themselves. */
export function renewLease(): void {
  const expiry = new Date(Date.now() + LEASE_MS);
  utimesSync(watcherPidFile(), expiry, expiry);
}

export function holdsLease(): boolean {
  return Number(readText(watcherPidFile())) === process.pid;
}

/** The process id of the watcher that is at work, if any is. */
export function runningWatcher(): number | undefined {
  const expiry = statSync(watcherPidFile(), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  // After a restart of the machine, the id may be some other program's.
  const pid = expiry > Date.now() ? Number(readText(watcherPidFile())) : 0;
  return isRunning(pid) ? pid : undefined;
}

export function isWatcherRunning(): boolean {
  return runningWatcher() !== undefined;
}

/** Whether the last watcher to start, running or not, was of an earlier release than this. */
export function wasWatcherOlder(): boolean {
  const [pid, theirs = ''] = readText(versionFile())?.trim().split(' ') ?? [];
  const holder = readText(watcherPidFile())?.trim() || pid;
  return pid !== holder || isOlder(theirs, version);
}

/** A watcher is at work, and need not give way to one of this release. */
export function isWatcherCurrent(): boolean {
  return isWatcherRunning() && !wasWatcherOlder();
}

/** Spares each command its own wait for a tmux server that is frozen. */
export function tellSilent(sockets: string[]): void {
  if (sockets.length > 0) writeFileSync(silentFile(), sockets.join('\n'), { mode: 0o600 });
  else rmSync(silentFile(), { force: true });
}

export function silentToWatcher(): string[] {
  return (isWatcherRunning() && readText(silentFile())?.split('\n')) || [];
}
