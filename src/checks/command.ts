import { delimiter, dirname } from 'node:path';
import { execa } from 'execa';
import { DEFAULTS } from '../config/defaults.ts';
import type { Project } from '../config/load.ts';
import { Cancelled } from '../errors.ts';
import { withoutRepositoryVariables } from '../git/run.ts';
import { caller, stopIfCancelled } from '../host/caller.ts';
import { ifWeDie } from '../host/guard.ts';
import { signal } from '../host/processes.ts';
import type { Changes } from './environment.ts';

export interface CommandOptions {
  directory: string;
  timeoutSeconds: number;
  env?: Changes;
  /** Gets the output as it comes. */
  show?: (text: string) => void;
}

interface CommandResult {
  /** Nothing if it succeeded; else how it failed, to follow the command in a sentence. */
  fault: string | undefined;
  /** Of output that is too long, the start and the end. */
  output: string;
}

const HALF_OF_OUTPUT = 2_000_000;
const GRACE_MS = 2000;
const WHEN_TOLD = 'read -r _ && exec /bin/sh -c "$1" </dev/null';
const END_GROUP = `kill -TERM "-$1" && sleep ${GRACE_MS / 1000} && kill -KILL "-$1"`;

/** The gates must not take git commands that the project's own tests run for the agent's, or for a landing. */
const OURS = /^(AD_LAUNCH|AD_LANDING|GITHEAD_\w+|GIT_(AUTHOR_\w+|EDITOR|REFLOG_ACTION))$/;

/** Runs one of a project's commands in a process group of its own, of which nothing is left afterwards. */
export async function runCommand(command: string, options: CommandOptions): Promise<CommandResult> {
  stopIfCancelled();
  const inherited = Object.entries(withoutRepositoryVariables(caller().env)).filter(
    ([name]) => !OURS.test(name),
  );
  // An editor's PATH may lack Node and npm.
  const PATH = [{ ...caller().env, ...options.env }.PATH, dirname(process.execPath)]
    .filter(Boolean)
    .join(delimiter);
  const child = execa('/bin/sh', ['-c', WHEN_TOLD, 'ad-command', command], {
    cwd: options.directory,
    env: { ...Object.fromEntries(inherited), ...options.env, PATH, PWD: options.directory },
    extendEnv: false,
    all: true,
    buffer: false,
    detached: true,
    reject: false,
  });
  // An `ad` that was killed can end nothing itself, so the command starts only once a guard stands.
  const standDown = ifWeDie(END_GROUP, [String(child.pid ?? '')], () => {});
  child.stdin.end('\n');
  let [start, rest] = ['', ''];
  child.all.setEncoding('utf8').on('data', (text: string) => {
    if (start.length < HALF_OF_OUTPUT) start += text;
    else rest = rest.length < 2 * HALF_OF_OUTPUT ? rest + text : rest.slice(-HALF_OF_OUTPUT) + text;
    options.show?.(text);
  });

  let stoppedBy: 'timeout' | 'user' | undefined;
  let force: NodeJS.Timeout | undefined;
  const signalGroup = (name: NodeJS.Signals) => child.pid && signal(-child.pid, name);
  const endGroup = () => {
    signalGroup('SIGTERM');
    force ??= setTimeout(() => {
      signalGroup('SIGKILL');
      // A daemon that left the group may still hold the pipes.
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
    }, GRACE_MS);
  };
  const stop = (by: typeof stoppedBy) => () => {
    stoppedBy ??= by;
    endGroup();
  };
  const interrupt = stop('user');
  const timer = setTimeout(stop('timeout'), options.timeoutSeconds * 1000);
  const { signal: givenUp } = caller();
  givenUp.addEventListener('abort', interrupt);
  child.on('exit', () => {
    clearTimeout(timer);
    endGroup();
  });

  const { exitCode, signal: killedBy, originalMessage } = await child;
  signalGroup('SIGKILL');
  for (const each of [timer, force]) clearTimeout(each);
  givenUp.removeEventListener('abort', interrupt);
  standDown();
  if (stoppedBy === 'user') throw new Cancelled();

  const output = start + rest.slice(-HALF_OF_OUTPUT);
  if (stoppedBy) return { fault: `did not finish in ${options.timeoutSeconds} seconds`, output };
  if (exitCode !== undefined) return { fault: exitCode ? `exited with code ${exitCode}` : undefined, output };
  return { fault: killedBy ? `was killed by ${killedBy}` : `could not start: ${originalMessage}`, output };
}

export function timeoutOf({ settings }: Project): number {
  return settings.test?.timeout ?? DEFAULTS['test.timeout'];
}
