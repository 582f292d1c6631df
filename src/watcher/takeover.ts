import { existsSync, rmSync } from 'node:fs';
import { Cancelled, messageOf } from '../errors.ts';
import { readText } from '../host/files.ts';
import { ifWeDie } from '../host/guard.ts';
import { signal } from '../host/processes.ts';
import {
  isWatcherCurrent,
  runningWatcher,
  takeLease,
  wasWatcherOlder,
  watcherPidFile,
} from '../sessions/inbox/lease.ts';
import { markStarting, startingFile } from '../sessions/inbox/wake.ts';
import { assetPath, refreshAssets } from '../store/installed-assets.ts';
import { ensureLauncher, launcherPath } from '../store/launcher.ts';
import { type Holder, lock, type Release } from '../store/lock.ts';
import { statePath } from '../store/paths.ts';
import { log, logFaults } from './log.ts';

const STALLED_MS = 4000;

/** Becomes the one watcher of this state folder, unless it has one that is no older than this. */
export async function takeOver(): Promise<Release | undefined> {
  if (isWatcherCurrent() || !existsSync(statePath())) {
    // Until this process is reaped, its mark would keep the next from being started.
    if (Number(readText(startingFile())) === process.pid) rmSync(startingFile(), { force: true });
    return undefined;
  }
  markStarting(process.pid);
  const isUpgrade = wasWatcherOlder();
  dismissOlder();
  const whileHeld = (holder: Holder, waitedMs: number) => {
    if (isWatcherCurrent() || waitedMs > 2 * STALLED_MS) throw new Cancelled();
    dismissOlder();
    // One that wakes up later finds that it has lost its lease, and writes nothing.
    if (holder.silentMs > STALLED_MS) holder.evict();
  };
  const release = await lock('watcher', { whileHeld }).catch((error) => {
    if (!(error instanceof Cancelled)) throw error;
    return undefined;
  });
  if (release) takeLease();
  rmSync(startingFile(), { force: true });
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
  if (existsSync(launcherPath())) ensureLauncher();
  if (existsSync(assetPath())) refreshAssets();
}

/** The pause keeps a watcher that cannot live from being started without rest. One that is unreaped would pass for alive. */
const REPLACE = `sleep 1
read -r holder <"$1" && [ "$holder" = "$2" ] && rm -f "$1"
exec "$3" watch --detach`;

/** Without this, a watcher that is killed would leave the status line standing until some hook came. */
export function postGuard(): () => void {
  return ifWeDie(REPLACE, [watcherPidFile(), String(process.pid), launcherPath()], (error) =>
    log(`Nothing will replace the watcher if it is killed: ${messageOf(error)}`),
  );
}
