import { spawn } from 'node:child_process';
import { caller } from '../host/caller.ts';
import { type Result, TIMED_OUT } from '../host/run.ts';
import { currentServer } from './here.ts';
import { type Command, tmuxArguments, tryTmux } from './run.ts';

const LEAST_PATIENCE_MS = 1000;
const MOST_PATIENCE_MS = 5000;

const silent = new Set<string>();
/** A server that is only slow gets longer the next time. */
const patience = new Map<string, number>();

/** The servers that have left a call unanswered, and have not spoken since. */
export function silentSockets(): string[] {
  return [...silent];
}

/**
 * For work that goes over all servers, which one that is frozen must not hold up.
 * Such a server is waited for once. From then on every call times out at once, until it answers again.
 */
export async function tryPromptly(socket: string, commands: Command[]): Promise<Result> {
  if (socket === currentServer()?.socket) return tryTmux(socket, commands);
  if (silent.has(socket)) return { code: TIMED_OUT, stdout: '', stderr: '' };
  const began = performance.now();
  const result = await tryTmux(socket, commands, { timeout: patience.get(socket) ?? LEAST_PATIENCE_MS });
  if (result.code === TIMED_OUT) listenFor(socket);
  else noteAnswer(socket, began);
  return result;
}

function listenFor(socket: string): void {
  if (silent.has(socket)) return;
  silent.add(socket);
  const began = performance.now();
  const client = spawn('tmux', tmuxArguments(socket, [['has-session']]), {
    env: caller().env,
    stdio: 'ignore',
  });
  const end = () => client.kill('SIGKILL');
  const onAnswer = () => {
    process.off('exit', end);
    silent.delete(socket);
    noteAnswer(socket, began);
  };
  process.on('exit', end);
  client.on('error', onAnswer).on('exit', onAnswer).unref();
}

function noteAnswer(socket: string, asked: number): void {
  const ample = 3 * (performance.now() - asked);
  patience.set(socket, Math.min(Math.max(ample, LEAST_PATIENCE_MS), MOST_PATIENCE_MS));
}
