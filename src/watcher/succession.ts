import { existsSync, rmSync } from 'node:fs';
import { signal, until } from '../host/processes.ts';
import { isWatcherCurrent, runningWatcher, takeLease, wasWatcherOlder } from '../sessions/inbox/lease.ts';
import { markStarting, STARTING_FILE } from '../sessions/inbox/wake.ts';
import { ensureLauncher, LAUNCHER } from '../store/launcher.ts';
import { type Release, tryLock } from '../store/lock.ts';
import { statePath } from '../store/paths.ts';
import { refreshShare, sharedPath } from '../store/share.ts';
import { logFaults } from './log.ts';

const LOCK_STALE_MS = 4000;

/** Becomes the one watcher of this state folder, unless it has one that is no older than this. */
export async function takeOver(): Promise<Release | undefined> {
  if (isWatcherCurrent() || !existsSync(statePath())) return undefined;
  markStarting(process.pid);
  const isUpgrade = wasWatcherOlder();
  let release: Release | undefined;
  const isSettled = async () => {
    // From then on the lease says who is the watcher, and the lock's loss is no cause to crash.
    release = await tryLock('watcher', LOCK_STALE_MS, () => {});
    if (!release) dismissOlder();
    return release !== undefined || isWatcherCurrent();
  };
  await until(isSettled, 2 * LOCK_STALE_MS, 100);
  if (release) takeLease();
  rmSync(STARTING_FILE, { force: true });
  if (release && isUpgrade) logFaults('update the hooks', pointHooksHere);
  return release;
}

/** Whatever it has not finished is still in the inbox. */
function dismissOlder(): void {
  const pid = runningWatcher();
  if (pid && wasWatcherOlder() && pid === runningWatcher()) signal(pid, 'SIGTERM');
}

/** Agents that are running get this release's scripts and gates. */
function pointHooksHere(): void {
  if (existsSync(LAUNCHER)) ensureLauncher();
  if (existsSync(sharedPath())) refreshShare();
}
