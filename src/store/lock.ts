import {
  closeSync,
  constants,
  existsSync,
  futimesSync,
  linkSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, hasCode } from '../errors.ts';
import { stopIfCancelled } from '../host/caller.ts';
import { namesIn, readText } from '../host/files.ts';
import { isRunning } from '../host/processes.ts';
import { capture } from '../host/run.ts';
import { ensureStateFolder, statePath } from './paths.ts';

// A lock is a folder with a named pipe in it, which its holder keeps open. The kernel closes that when the holder
// ends and at no other time, so neither a process id nor the clock has to say whether it lives.

export type Release = () => void;

export interface Holder {
  /** As it is known in the holder's own PID namespace. */
  pid: number;
  /** What the lock was taken for. */
  purpose: string;
  /** How long we have watched it give no sign of life. */
  silentMs: number;
  /** Takes the lock away from it. */
  evict(): void;
}

interface LockOptions {
  purpose?: string;
  /** Called at each look while another holds the lock. It ends the wait by throwing. */
  whileHeld?(holder: Holder, waitedMs: number): void;
}

const HEARTBEAT_MS = 1000;
const SUSPENDED_MS = 30_000;
/** A longer gap between two looks is the machine's sleep, in which the holder slept too. */
const LONGEST_LOOK_MS = 500;

const heldPipes = new Set<string>();

/** Waits its turn, for as long as the holder is at work. */
export async function lock(name: string, { purpose = '', whileHeld }: LockOptions = {}): Promise<Release> {
  const folder = join(ensureStateFolder('locks'), `${name}.lock`);
  const pipe = `${process.pid}.${purpose}.${Math.random().toString(36).slice(2)}`;
  const draft = `${folder}.${pipe}`;
  const findHolder = watchHolder(folder);
  const began = performance.now();
  let file: number | undefined;
  try {
    file = await openPipe(draft, pipe);
    for (;;) {
      const holder = findHolder();
      if (!holder && moveIn(draft, folder)) return hold(folder, pipe, file);
      if (holder) whileHeld?.(holder, performance.now() - began);
      if (holder && holder.silentMs > SUSPENDED_MS) throw suspended(holder);
      stopIfCancelled();
      await sleep(20 + Math.random() * 40);
    }
  } catch (error) {
    if (file !== undefined) closeSync(file);
    rmSync(draft, { recursive: true, force: true });
    throw error;
  }
}

export async function withLock<T>(name: string, work: () => Promise<T>, options?: LockOptions): Promise<T> {
  const release = await lock(name, options);
  try {
    return await work();
  } finally {
    release();
  }
}

async function openPipe(folder: string, name: string): Promise<number> {
  mkdirSync(folder);
  const open = () => openSync(join(folder, name), constants.O_RDONLY | constants.O_NONBLOCK);
  // Making a pipe takes a process. A second name for one that we hold does as well, and takes none.
  const own = [...heldPipes].find((path) => dirname(dirname(path)) === dirname(folder));
  if (own) ignoringFaults(() => linkSync(own, join(folder, name)));
  if (existsSync(join(folder, name))) return open();
  // Out of reach of Ctrl-C, since a rollback takes locks too.
  const { code, stderr } = await capture('/bin/sh', ['-c', 'command -p mkfifo "$0"', join(folder, name)], {
    detached: true,
  });
  if (code === 0) return open();
  throw new Failure('No lock can be made in the state folder.', {
    code: 'no_lock',
    fault: 'machine',
    details: [stderr.trim()],
  });
}

function hold(folder: string, pipe: string, file: number): Release {
  const beat = () => ignoringFaults(() => futimesSync(file, new Date(), new Date()));
  const timer = setInterval(beat, HEARTBEAT_MS).unref();
  heldPipes.add(join(folder, pipe));
  return () => {
    heldPipes.delete(join(folder, pipe));
    clearInterval(timer);
    removePipe(folder, pipe);
    closeSync(file);
  };
}

/** While the folder is read-only the pipe stays, and another lock of ours may keep it open. */
function removePipe(folder: string, pipe: string): void {
  ignoringFaults(() => {
    rmSync(join(folder, pipe));
    rmdirSync(folder);
  });
  if (existsSync(join(folder, pipe))) setTimeout(() => removePipe(folder, pipe), HEARTBEAT_MS).unref();
}

/** The pipe alone holds the lock. Its folder may be gone, read-only, or the next holder's already. */
function ignoringFaults(operation: () => void): void {
  try {
    operation();
  } catch {}
}

/** A folder can be renamed only over one that is empty, so of several that try, one wins. */
function moveIn(draft: string, folder: string): boolean {
  try {
    renameSync(draft, folder);
    return true;
  } catch (error) {
    if (hasCode(error, 'ENOTEMPTY', 'EEXIST')) return false;
    throw error;
  }
}

/** Returns the way to look for a lock's holder. One that has ended is cleared away. */
function watchHolder(folder: string): () => Holder | undefined {
  let last = { sign: '', looked: 0, silentMs: 0 };
  return () => {
    const [pipe] = namesIn(folder);
    // Up to release 0.2.0 the folder was empty, and its holder named beside it.
    const owner = `${folder.replace(/\.lock$/, '')}.owner`;
    const path = join(folder, pipe ?? '');
    const [pid, purpose = ''] = (pipe ?? readText(owner) ?? '').split('.');
    const evict = () => rmSync(pipe ? path : owner, { force: true });
    const time = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    if (time === undefined || !(pipe ? isOpen(path) : isRunning(Number(pid)))) return void evict();

    const [sign, looked] = [`${pipe} ${time}`, performance.now()];
    const silentMs = sign === last.sign ? last.silentMs + Math.min(looked - last.looked, LONGEST_LOOK_MS) : 0;
    last = { sign, looked, silentMs };
    return { pid: Number(pid), purpose, silentMs, evict };
  };
}

function isOpen(pipe: string): boolean {
  try {
    closeSync(openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK));
    return true;
  } catch (error) {
    if (hasCode(error, 'ENXIO', 'ENOENT')) return false;
    throw error;
  }
}

function suspended({ pid }: Holder): Failure {
  return new Failure(`Another ad command, process ${pid}, is in the way and seems to be suspended.`, {
    code: 'locked',
    hint: 'Let it go on with fg, or end it. Then try again.',
  });
}

/** What killed commands have left: the locks that they held, and their bids for others. */
export function removeAbandonedLocks(olderThanMs: number): void {
  for (const name of namesIn(statePath('locks')).filter((each) => each.includes('.lock'))) {
    const folder = statePath('locks', name);
    const time = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - time > olderThanMs && !watchHolder(folder)()) ignoringFaults(() => rmdirSync(folder));
  }
}

/** What follows `prefix` in the name of each such lock that is held now. */
export function heldLocks(prefix: string): string[] {
  return namesIn(statePath('locks')).flatMap((name) => {
    if (!name.startsWith(prefix) || !name.endsWith('.lock')) return [];
    const folder = statePath('locks', name);
    return namesIn(folder).some((pipe) => isOpen(join(folder, pipe)))
      ? name.slice(prefix.length, -'.lock'.length)
      : [];
  });
}
