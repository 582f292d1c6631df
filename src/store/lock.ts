import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { hasCode } from '../errors.ts';
import { ensureStateFolder } from './paths.ts';

export type Release = () => Promise<void>;

/** Takes the named lock, or returns nothing if it is held. A killed holder loses it after `staleMs`. */
export async function tryLock(name: string, staleMs = 10_000): Promise<Release | undefined> {
  try {
    return await lock(join(ensureStateFolder('locks'), name), { realpath: false, stale: staleMs });
  } catch (error) {
    if (hasCode(error, 'ELOCKED')) return undefined;
    throw error;
  }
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
