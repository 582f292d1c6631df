import { spawn } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { watch as watchFiles } from 'chokidar';
import { messageOf } from '../errors.ts';
import { shipped } from '../host/installation.ts';
import { WakeSignal } from '../host/wake-signal.ts';
import { inboxFolder, listInbox } from '../sessions/inbox/inbox.ts';
import { holdsLease, renewLease, watcherPidFile } from '../sessions/inbox/lease.ts';
import { launcherPath } from '../store/launcher.ts';
import { ensureStateFolder } from '../store/paths.ts';
import { log } from './log.ts';
import { Loop } from './loop.ts';
import { postGuard, takeOver } from './takeover.ts';

/** Runs until no session is alive and no pull request is open. Returns at once if this state folder has a watcher already. */
export async function watch(): Promise<void> {
  let release = await takeOver();
  while (release) {
    const standDown = postGuard();
    const loop = await serve();
    // The state folder has been deleted.
    if (!existsSync(watcherPidFile())) await loop.withdraw();
    // One that stalled has been succeeded, and the files and sockets are its successor's now.
    if (!holdsLease()) process.kill(process.pid, 'SIGKILL');
    standDown();
    rmSync(watcherPidFile(), { force: true });
    release();
    if (!isInstalled())
      return void spawn(launcherPath(), ['watch', '--detach'], { stdio: 'ignore' }).on('error', () => {});
    // A hook that fired just now found us still running, and started no other.
    release = listInbox().length > 0 ? await takeOver() : undefined;
  }
}

const isInstalled = (): boolean => existsSync(shipped('bin', 'ad.cjs')) && existsSync(process.execPath);

async function serve(): Promise<Loop> {
  const wake = new WakeSignal();
  // Raw events come at once; chokidar's own wait for a scan of the folder.
  const files = watchFiles(ensureStateFolder('inbox'), {
    depth: 0,
    ignored: (path) => path !== inboxFolder(),
  })
    .on('raw', (_event, name) => !name?.endsWith('.part') && wake.send())
    .on('ready', () => wake.send())
    .on('error', (error) => log(`Cannot watch the inbox, and will look every second: ${messageOf(error)}`));
  let inspected = Number.NEGATIVE_INFINITY;
  const loop = new Loop(
    () => {
      inspected = Number.NEGATIVE_INFINITY;
      wake.send();
    },
    () => wake.send(),
  );

  while (holdsLease()) {
    const isDue = performance.now() - inspected >= loop.intervalMs;
    if (isDue) inspected = performance.now();
    try {
      if (await loop.readInbox()) wake.send();
      if (isDue) await loop.inspect();
      if (isDue && loop.isSaved) renewLease();
      // With its installation gone, it hands over to one from wherever ad is now.
      if (isDue && (!loop.hasWork || !isInstalled())) {
        loop.close();
        break;
      }
    } catch (error) {
      log(messageOf(error));
    }
    await wake.wait(inspected + loop.intervalMs - performance.now());
  }
  await files.close();
  return loop;
}
