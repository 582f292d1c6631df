import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { caller } from '../host/caller.ts';
import { shipped } from '../host/installation.ts';
import type { Result } from '../host/run.ts';

/** Resting this many times as long as a look took keeps a large repository from hogging the machine. */
const REST_PER_WORK = 5;
const OUTPUT_LIMIT = 2 * 1024 * 1024;

const commandLine = (args: string[]): string[] => [shipped('bin', 'ad.cjs'), ...args];

/** Runs an `ad` command in a process that neither slows the keys nor holds the picker open, and that outlives it. */
export function runInBackground(args: string[], env: Record<string, string> = {}): Promise<Result> {
  const child = spawn(process.execPath, commandLine(args), {
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { ...caller().env, ...env },
    detached: true,
  });
  const result = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    (child[name] as Socket)
      .unref()
      .setEncoding('utf8')
      .on('data', (text: string) => {
        if (result[name].length < OUTPUT_LIMIT) result[name] += text;
      });
  }
  child.unref();
  return new Promise((resolve) => {
    child.on('error', (error) => resolve({ code: 1, stdout: '', stderr: error.message }));
    child.on('close', (code) => resolve({ ...result, code: code ?? 1 }));
  });
}

/** Gives an `ad` command the terminal. Ctrl-C ends the command, not the picker. */
export async function runInForeground(args: string[], cwd: string | undefined): Promise<void> {
  const ignore = () => {};
  process.on('SIGINT', ignore);
  const child = spawn(process.execPath, commandLine(args), { stdio: 'inherit', cwd });
  await new Promise((resolve) => child.on('close', resolve).on('error', resolve));
  process.off('SIGINT', ignore);
}

/** Keeps asking a command for its JSON array. */
export async function follow<T>(
  args: string[],
  shortestRestMs: number,
  onRows: (rows: T[]) => void,
): Promise<void> {
  const started = Date.now();
  const { code, stdout } = await runInBackground([...args, '--json']);
  if (code === 0 && stdout.length < OUTPUT_LIMIT) onRows(JSON.parse(stdout));
  const rest = Math.max(shortestRestMs, (Date.now() - started) * REST_PER_WORK);
  setTimeout(() => follow(args, shortestRestMs, onRows), rest).unref();
}
