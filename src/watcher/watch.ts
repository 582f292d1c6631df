import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { watch as watchFiles } from 'chokidar';
import { messageOf } from '../errors.ts';
import { until } from '../host/processes.ts';
import { INBOX, listInbox } from '../sessions/inbox.ts';
import { isWatcherRunning, renewLease, WATCHER_PID_FILE } from '../sessions/wake.ts';
import { type Release, tryLock } from '../store/lock.ts';
import { ensureStateFolder, statePath } from '../store/paths.ts';
import { log } from './log.ts';
import { Rounds } from './rounds.ts';

const ROUND_MS = 1000;
const LOCK_STALE_MS = 2000;

/** Runs until no session is alive and no pull request is open. Returns at once if this state folder has a watcher already. */
export async function watch(): Promise<void> {
  let release = await takeOver();
  while (release) {
    await serve();
    rmSync(WATCHER_PID_FILE, { force: true });
    await release();
    // A hook that fired just now found us still running, and started no other.
    release = listInbox().length > 0 ? await takeOver() : undefined;
  }
}

async function takeOver(): Promise<Release | undefined> {
  if (isWatcherRunning() || !existsSync(statePath())) return undefined;
  let release: Release | undefined;
  const isSettled = async () => {
    release = await tryLock('watcher', LOCK_STALE_MS);
    return release !== undefined || isWatcherRunning();
  };
  // Hooks start no more watchers while this one waits for the lock of one that was killed.
  writeFileSync(statePath('watcher.starting'), `${process.pid}\n`, { mode: 0o600 });
  await until(isSettled, 3 * LOCK_STALE_MS, 100);
  if (release) {
    writeFileSync(WATCHER_PID_FILE, `${process.pid}\n`, { mode: 0o600 });
    renewLease();
  }
  rmSync(statePath('watcher.starting'), { force: true });
  return release;
}

async function serve(): Promise<void> {
  const bell = new Bell();
  // Raw events come at once; chokidar's own wait for a scan of the folder.
  const files = watchFiles(ensureStateFolder('inbox'), { depth: 0, ignored: (path) => path !== INBOX })
    .on('raw', (_event, name) => !name?.endsWith('.part') && bell.ring())
    .on('ready', () => bell.ring())
    .on('error', (error) => log(`Cannot watch the inbox, and will look every second: ${messageOf(error)}`));
  const rounds = new Rounds();
  let inspected = Number.NEGATIVE_INFINITY;

  while (existsSync(WATCHER_PID_FILE)) {
    try {
      const isDue = performance.now() - inspected >= ROUND_MS;
      if ((!isDue || listInbox().length > 0) && (await rounds.readMail())) bell.ring();
      if (isDue) {
        inspected = performance.now();
        renewLease();
        await rounds.inspect();
        if (!rounds.hasWork && listInbox().length === 0) break;
      }
    } catch (error) {
      log(messageOf(error));
      inspected = performance.now();
    }
    await bell.wait(inspected + ROUND_MS - performance.now());
  }
  rounds.close();
  await files.close();
}

/** Wakes the loop early. A ring while it is busy is kept for its next wait. */
class Bell {
  private rung = false;
  private wake = (): void => {};

  ring(): void {
    this.rung = true;
    this.wake();
  }

  async wait(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      timer = setTimeout(resolve, this.rung ? 0 : Math.ceil(ms) + 1);
    });
    clearTimeout(timer);
    this.rung = false;
  }
}
