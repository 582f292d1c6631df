import { delimiter, dirname } from 'node:path';
import { execa } from 'execa';
import { Cancelled } from '../../errors.ts';
import { withoutRepositoryVariables } from '../../git/run.ts';
import { caller, stopIfCancelled } from '../../host/caller.ts';
import { ifWeDie } from '../../host/guard.ts';
import { signal } from '../../host/processes.ts';
import { plain } from '../../text/plain.ts';

export interface CommandOptions {
  directory: string;
  timeoutSeconds: number;
  env?: Record<string, string>;
  /** Gets the output as it comes. */
  echo?: NodeJS.WritableStream;
  /** Gets it too, to keep. */
  keep?: (text: string) => void;
}

interface CommandResult {
  /** Nothing if it succeeded; else how it failed, to follow the command in a sentence. */
  fault: string | undefined;
  /** The last lines of its output. */
  tail: string[];
}

const TAIL_CHARACTERS = 16_000;
const TAIL_LINES = 40;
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
  const PATH = [caller().env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter);
  const child = execa('/bin/sh', ['-c', WHEN_TOLD, 'ad-command', command], {
    cwd: options.directory,
    env: { ...Object.fromEntries(inherited), PATH, PWD: options.directory, ...options.env },
    extendEnv: false,
    all: true,
    buffer: false,
    detached: true,
    reject: false,
  });
  // An `ad` that was killed can end nothing itself, so the command starts only once a guard stands.
  const standDown = ifWeDie(END_GROUP, [String(child.pid ?? '')], () => {});
  child.stdin.end('\n');
  let output = '';
  child.all.setEncoding('utf8').on('data', (text: string) => {
    output = (output + text).slice(-TAIL_CHARACTERS);
    options.echo?.write(text);
    options.keep?.(text);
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

  const tail = plain(output).split('\n').filter(Boolean).slice(-TAIL_LINES);
  if (stoppedBy) return { fault: `did not finish in ${options.timeoutSeconds} seconds`, tail };
  if (exitCode !== undefined) return { fault: exitCode ? `exited with code ${exitCode}` : undefined, tail };
  return { fault: killedBy ? `was killed by ${killedBy}` : `could not start: ${originalMessage}`, tail };
}
