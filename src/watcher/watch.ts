import { spawn } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { watch as watchFiles } from 'chokidar';
import { messageOf } from '../errors.ts';
import { shipped } from '../host/installation.ts';
import { INBOX, listInbox } from '../sessions/inbox/inbox.ts';
import { holdsLease, renewLease, WATCHER_PID_FILE } from '../sessions/inbox/lease.ts';
import { LAUNCHER } from '../store/launcher.ts';
import { ensureStateFolder } from '../store/paths.ts';
import { Bell } from './bell.ts';
import { postGuard } from './guard.ts';
import { log } from './log.ts';
import { Rounds } from './rounds.ts';
import { takeOver } from './succession.ts';

/** Runs until no session is alive and no pull request is open. Returns at once if this state folder has a watcher already. */
export async function watch(): Promise<void> {
  let release = await takeOver();
  while (release) {
    const standDown = postGuard();
    const rounds = await serve();
    // The state folder has been deleted.
    if (!existsSync(WATCHER_PID_FILE)) await rounds.withdraw();
    // One that stalled has been succeeded, and the files and sockets are its successor's now.
    if (!holdsLease()) process.kill(process.pid, 'SIGKILL');
    standDown();
    rmSync(WATCHER_PID_FILE, { force: true });
    // The lock may have been deleted under it.
    await release().catch(() => {});
    if (!isInstalled())
      return void spawn(LAUNCHER, ['watch', '--detach'], { stdio: 'ignore' }).on('error', () => {});
    // A hook that fired just now found us still running, and started no other.
    release = listInbox().length > 0 ? await takeOver() : undefined;
  }
}

const isInstalled = (): boolean => existsSync(shipped('bin', 'ad.cjs')) && existsSync(process.execPath);

async function serve(): Promise<Rounds> {
  const bell = new Bell();
  // Raw events come at once; chokidar's own wait for a scan of the folder.
  const files = watchFiles(ensureStateFolder('inbox'), { depth: 0, ignored: (path) => path !== INBOX })
    .on('raw', (_event, name) => !name?.endsWith('.part') && bell.ring())
    .on('ready', () => bell.ring())
    .on('error', (error) => log(`Cannot watch the inbox, and will look every second: ${messageOf(error)}`));
  let inspected = Number.NEGATIVE_INFINITY;
  const rounds = new Rounds(() => {
    inspected = Number.NEGATIVE_INFINITY;
    bell.ring();
  });

  while (holdsLease()) {
    const isDue = performance.now() - inspected >= rounds.intervalMs;
    if (isDue) inspected = performance.now();
    try {
      if (await rounds.readInbox()) bell.ring();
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
    await bell.wait(inspected + rounds.intervalMs - performance.now());
  }
  await files.close();
  return rounds;
}
