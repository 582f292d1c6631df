import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { hasCode } from '../errors.ts';
import { readText } from '../host/files.ts';
import { isRunning } from '../host/processes.ts';
import { ensureStateFolder } from './paths.ts';

export type Release = () => Promise<void>;

const STALE_MS = 10_000;

async function acquire(path: string, stale: number): Promise<Release | undefined> {
  try {
    return await lock(path, { realpath: false, stale });
  } catch (error) {
    if (hasCode(error, 'ELOCKED')) return undefined;
    throw error;
  }
}

/** Takes the named lock, or returns nothing if a live process holds it. One that stalls loses it after `staleMs`. */
export async function tryLock(name: string, staleMs = STALE_MS): Promise<Release | undefined> {
  const path = join(ensureStateFolder('locks'), name);
  const release = (await acquire(path, staleMs)) ?? (await takeFromDead(path, staleMs));
  if (!release) return undefined;
  writeFileSync(`${path}.owner`, String(process.pid));
  return () => {
    rmSync(`${path}.owner`, { force: true });
    return release();
  };
}

/** Spares the next command the wait for a killed holder's lock to go stale. */
async function takeFromDead(path: string, staleMs: number): Promise<Release | undefined> {
  const isOrphaned = () => {
    const owner = Number(readText(`${path}.owner`));
    return owner > 0 && !isRunning(owner);
  };
  // Two that find it orphaned must not each break it, the second after the first has taken it.
  const done = isOrphaned() && (await acquire(`${path}.breaking`, STALE_MS));
  if (!done) return undefined;
  if (isOrphaned())
    for (const end of ['owner', 'lock']) rmSync(`${path}.${end}`, { recursive: true, force: true });
  await done();
  return acquire(path, staleMs);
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
