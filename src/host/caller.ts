import { AsyncLocalStorage } from 'node:async_hooks';
import { homedir } from 'node:os';
import { Cancelled, Failure } from '../errors.ts';

/** On whose behalf the code runs. One process may serve several, so nothing else reads these from `process`. */
export interface Caller {
  /** It also names the state folder and the calling pane. */
  env: NodeJS.ProcessEnv;
  /** Nothing if it has been deleted. */
  directory: string | undefined;
  /** Aborts when the caller gives up. */
  signal: AbortSignal;
  /** The programs that it runs are out of Ctrl-C's reach. */
  shielded?: boolean;
}

/** The signals with which a user or a closing terminal asks a program to end. */
export const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const callers = new AsyncLocalStorage<Caller>();
const thisProcess: Caller = {
  env: process.env,
  directory: startingDirectory(),
  get signal() {
    return new AbortController().signal;
  },
};

/** A shell stays in a worktree that has been removed, and Node can start no program from there. */
function startingDirectory(): string | undefined {
  try {
    return process.cwd();
  } catch {
    process.chdir('/');
    return undefined;
  }
}

export function caller(): Caller {
  return callers.getStore() ?? thisProcess;
}

/** All that the work does, however deep and however late, is done for this caller. */
export function onBehalfOf<T>(given: Caller, work: () => T): T {
  return callers.run(given, work);
}

/** Meanwhile Ctrl-C aborts the caller's signal and does not end the process, so that the work can tidy up. */
export async function untilInterrupted<T>(work: () => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = () => controller.abort(new Cancelled());
  for (const name of INTERRUPTS) process.on(name, abort);
  try {
    return await onBehalfOf({ ...caller(), signal: controller.signal }, work);
  } finally {
    for (const name of INTERRUPTS) process.off(name, abort);
  }
}

/** For a short stretch that would do harm if left half done. Ctrl-C takes effect after it. */
export function uninterrupted<T>(work: () => T): T {
  return onBehalfOf({ ...caller(), signal: new AbortController().signal, shielded: true }, work);
}

/** Called wherever work can stop and leave nothing half done. */
export function stopIfCancelled(): void {
  if (caller().signal.aborted) throw new Cancelled();
}

export function homeFolder(): string {
  return caller().env.HOME || homedir();
}

/** For commands that act on wherever the user is. */
export function requireCurrentDirectory(): string {
  const { directory } = caller();
  if (directory) return directory;
  throw new Failure('The current directory has been deleted.', { hint: 'Change to one that exists.' });
}

/** For what only takes a hint from where the user is. */
export function currentDirectory(): string {
  return caller().directory ?? '/';
}
