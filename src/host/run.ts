import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { Socket } from 'node:net';
import { Failure, hasCode } from '../errors.ts';
import { caller, currentDirectory } from './caller.ts';

export interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** After this many milliseconds the program is killed, and the code is `TIMED_OUT`. */
  timeout?: number;
  /** In a process group of its own, so that it finishes even if Ctrl-C or a kill ends ours. */
  detached?: boolean;
  /** Output past about this many characters is dropped. */
  limit?: number;
  /** `latin1` gives one character for each byte of the output. */
  encoding?: 'utf8' | 'latin1';
}

export interface Result {
  code: number;
  stdout: string;
  stderr: string;
}

/** As timeout(1) has it. */
export const TIMED_OUT = 124;
/** As a shell has it, for a program that Ctrl-C has ended. */
export const INTERRUPTED = 130;

const LINGERING_MS = 1000;

/** A pipe that stays open no longer keeps this process from ending. */
export function letGo(pipe: unknown): void {
  if (pipe instanceof Socket) pipe.unref();
}

/** Runs git or tmux to its end. Loading execa would cost more than most of these calls take. */
export function capture(
  program: string,
  args: string[],
  { input, timeout, limit = Number.POSITIVE_INFINITY, encoding = 'utf8', ...options }: RunOptions = {},
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      ...options,
      detached: options.detached ?? caller().shielded,
      env: options.env ?? caller().env,
      // The caller's own may have gone with a task.
      cwd: options.cwd ?? [currentDirectory()].find(existsSync) ?? '/',
      stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    });
    const result = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream]?.setEncoding(encoding).on('data', (text: string) => {
        if (result[stream].length < limit) result[stream] += text;
      });
    }
    // A program that exits without reading its input explains itself by its exit code.
    child.stdin?.on('error', () => {}).end(input);
    const giveUp = () => {
      child.kill('SIGKILL');
      // The pipes may never close: a tmux client hands them to its server, which may be frozen.
      for (const stream of child.stdio) stream?.destroy();
      resolve({ ...result, code: TIMED_OUT });
    };
    const timer = timeout ? setTimeout(giveUp, timeout) : undefined;
    const finish = (code: number | null, signal: string | null) => {
      clearTimeout(timer);
      clearTimeout(lingering);
      resolve({ ...result, code: code ?? (signal === 'SIGINT' ? INTERRUPTED : 1) });
    };
    let lingering: NodeJS.Timeout | undefined;
    child.on('close', finish);
    child.on('exit', (code, signal) => {
      // What a git hook has left running may hold the pipes for ever. One more round reads what is in them.
      lingering = setTimeout(() => {
        for (const stream of child.stdio) letGo(stream);
        setImmediate(finish, code, signal);
      }, LINGERING_MS);
    });
    child.on('error', (error) => reject(hasCode(error, 'ENOENT') ? missing(program, options.cwd) : error));
  });
}

function missing(program: string, cwd: string | undefined): Failure {
  return cwd && !existsSync(cwd)
    ? new Failure(`The folder ${cwd} does not exist.`)
    : new Failure(`${program} is not on PATH.`, {
        code: 'missing_program',
        fault: 'machine',
        hint: `Install ${program}, then try again.`,
      });
}
