import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type LockOptions, lock } from 'proper-lockfile';
import { hasCode } from '../errors.ts';
import { readText } from '../host/files.ts';
import { isRunning } from '../host/processes.ts';
import { ensureStateFolder } from './paths.ts';

export type Release = () => Promise<void>;

const STALE_MS = 10_000;
/** A longer gap between two looks at a lock is the machine's sleep, in which its holder slept too. */
const LONGEST_LOOK_MS = 500;

/** How long this process has seen each lock go without its holder's touch. */
const untouched = new Map<string, { time: number | undefined; looked: number; ms: number }>();

async function acquire(path: string, options: LockOptions): Promise<Release | undefined> {
  try {
    return await lock(path, { realpath: false, ...options });
  } catch (error) {
    if (hasCode(error, 'ELOCKED')) return undefined;
    throw error;
  }
}

/** Takes the named lock, or returns nothing if a live process holds it. One that stalls loses it after `staleMs`. */
export async function tryLock(
  name: string,
  staleMs = STALE_MS,
  onLost?: () => void,
): Promise<Release | undefined> {
  const path = join(ensureStateFolder('locks'), name);
  // The library would judge a lock's age by the clock, and break every one when that jumps.
  const take = () =>
    acquire(path, {
      stale: Number.POSITIVE_INFINITY,
      update: staleMs / 2,
      ...(onLost && { onCompromised: onLost }),
    });
  const release = (await take()) ?? ((await breakIfAbandoned(path, staleMs)) ? await take() : undefined);
  if (!release) return undefined;
  untouched.delete(path);
  const letGo = () => {
    rmSync(`${path}.owner`, { force: true });
    return release();
  };
  try {
    writeFileSync(`${path}.owner`, String(process.pid));
  } catch (error) {
    await letGo();
    throw error;
  }
  return letGo;
}

async function breakIfAbandoned(path: string, staleMs: number): Promise<boolean> {
  const isAbandoned = () => {
    const owner = Number(readText(`${path}.owner`));
    return (owner > 0 && !isRunning(owner)) || untouchedFor(path) > staleMs;
  };
  // Two that find it abandoned must not each break it, the second after the first has taken it.
  const done = isAbandoned() && (await acquire(`${path}.breaking`, { stale: 2000 }));
  if (!done) return false;
  if (isAbandoned())
    for (const end of ['owner', 'lock']) rmSync(`${path}.${end}`, { recursive: true, force: true });
  await done();
  return true;
}

function untouchedFor(path: string): number {
  const time = statSync(`${path}.lock`, { throwIfNoEntry: false })?.mtimeMs;
  const [last, looked] = [untouched.get(path), performance.now()];
  const ms = time && last?.time === time ? last.ms + Math.min(looked - last.looked, LONGEST_LOOK_MS) : 0;
  untouched.set(path, { time, looked, ms });
  return ms;
}

/** Waits its turn, then does the work. */
export async function withLock<T>(name: string, work: () => Promise<T>, onWait?: () => void): Promise<T> {
  let release = await tryLock(name);
  if (!release) onWait?.();
  while (!release) {
    await sleep(20 + Math.random() * 40);
    release = await tryLock(name);
  }
  try {
    return await work();
  } finally {
    await release();
  }
}
