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
import { Rounds } from './rounds.ts';
import { postGuard, takeOver } from './succession.ts';

/** Runs until no session is alive and no pull request is open. Returns at once if this state folder has a watcher already. */
export async function watch(): Promise<void> {
  let release = await takeOver();
  while (release) {
    const standDown = postGuard();
    const rounds = await serve();
    // The state folder has been deleted.
    if (!existsSync(watcherPidFile())) await rounds.withdraw();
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

async function serve(): Promise<Rounds> {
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
  const rounds = new Rounds(() => {
    inspected = Number.NEGATIVE_INFINITY;
    wake.send();
  });

  while (holdsLease()) {
    const isDue = performance.now() - inspected >= rounds.intervalMs;
    if (isDue) inspected = performance.now();
    try {
      if (await rounds.readInbox()) wake.send();
      if (isDue) await rounds.inspect();
      if (isDue && rounds.isSaved) renewLease();
      // With its installation gone, it hands over to one from wherever ad is now.
      if (isDue && (!rounds.hasWork || !isInstalled())) {
        rounds.close();
        break;
      }
    } catch (error) {
      log(messageOf(error));
    }
    await wake.wait(inspected + rounds.intervalMs - performance.now());
  }
  await files.close();
  return rounds;
}
