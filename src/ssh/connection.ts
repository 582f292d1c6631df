import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { Failure, hasCode } from '../errors.ts';
import { caller } from '../host/caller.ts';
import { capture, letGo } from '../host/run.ts';
import { oneLine } from '../text/plain.ts';

/** How to reach a machine. All else comes from the user's own ssh configuration. */
export interface Route {
  /** What to call it in messages. */
  name: string;
  destination: string;
  flags?: string[];
  env?: NodeJS.ProcessEnv;
}

/** A login may print anything, so only lines that start like this are ours. */
export const MARK = '@ad@';

/** ssh's own timeouts do not cover a shared connection that hangs. */
const SILENCE_MS = 11_000;
const LONGEST_LINE = 96 * 1024 * 1024;
export const SSH_FAILED = 255;

/** Nothing prompts, and nothing of this machine is opened to the other. Host keys are checked as the user has it. */
const OPTIONS = [
  ...['BatchMode=yes', 'ConnectTimeout=8', 'ServerAliveInterval=3', 'ServerAliveCountMax=2'],
  ...['ForwardAgent=no', 'ForwardX11=no', 'ClearAllForwardings=yes', 'RemoteCommand=none'],
].flatMap((option) => ['-o', option]);

/** The login shell may be fish or csh, which all read `script` alike if it has no quote, backslash, ! or line break. */
export function sshArguments({ destination, flags = [] }: Route, script: string, tty = false): string[] {
  return [...OPTIONS, ...flags, tty ? '-tt' : '-T', '--', destination, `exec sh -c '${script}'`];
}

/** Whether the user's configuration shares connections already, as it must for a login with a second factor. */
export async function isSharedByUser({ destination }: Route): Promise<boolean> {
  return /^controlpath /m.test((await capture('ssh', ['-G', '--', destination], { timeout: 3000 })).stdout);
}

export interface Connection {
  input: ChildProcessWithoutNullStreams['stdin'];
  /** The script's exit code and complaints. Rejects if the machine cannot be reached, or falls silent. */
  ended: Promise<{ code: number; stderr: string }>;
  /** Leaves ssh to end by itself, since others may be sharing it. */
  release(): void;
}

/** Runs a script there, and hands over each of its marked lines. Whatever `onLine` throws ends the connection. */
export function connect(
  route: Route,
  script: string,
  onLine: (line: string) => void,
  silenceMs = SILENCE_MS,
): Connection {
  const env = { ...caller().env, ...route.env, SSH_ASKPASS_REQUIRE: 'never' };
  // With no terminal of its own, not even a jump host can prompt.
  const ssh = spawn('ssh', sshArguments(route, script), { env, cwd: '/', detached: true });
  let silence: NodeJS.Timeout | undefined;
  const ended = new Promise<{ code: number; stderr: string }>((resolve, reject) => {
    let [pending, stderr] = ['', ''];
    const abandon = (error: unknown) => {
      ssh.kill('SIGKILL');
      ssh.stdout.destroy();
      reject(error);
    };
    silence = setTimeout(() => abandon(unreachable(route, 'it does not answer')), silenceMs);
    ssh.stdout.setEncoding('utf8').on('data', (text: string) => {
      const [first = '', ...rest] = text.split('\n');
      const lines = [pending + first, ...rest];
      pending = lines.pop() ?? '';
      try {
        if (pending.length > LONGEST_LINE) throw unreachable(route, 'it sends too much');
        for (const line of lines) if (line.startsWith(MARK)) onLine(line.slice(MARK.length));
        if (pending.startsWith(MARK) || lines.some((line) => line.startsWith(MARK))) silence?.refresh();
      } catch (error) {
        abandon(error);
      }
    });
    ssh.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-4000);
    });
    ssh.stdin.on('error', () => {});
    ssh.on('error', (error) =>
      reject(hasCode(error, 'ENOENT') ? unreachable(route, 'ssh is not on PATH') : error),
    );
    const finish = (code: number | null) =>
      code === null || code === SSH_FAILED ? reject(failureOf(route, stderr)) : resolve({ code, stderr });
    ssh.on('close', finish);
    // A connection that the user's configuration keeps open holds the pipes.
    ssh.on('exit', (code) => setTimeout(finish, 500, code).unref());
  }).finally(release);

  function release(): void {
    clearTimeout(silence);
    silence = undefined;
    ssh.stdin.end();
    ssh.unref();
    for (const pipe of ssh.stdio) letGo(pipe);
  }
  return { input: ssh.stdin, ended, release };
}

export function unreachable({ name, destination }: Route, why: string): Failure {
  return new Failure(`${name} cannot be reached: ${why}.`, {
    code: 'host_unreachable',
    fault: 'machine',
    hint: `To see whether it answers, run: ssh ${destination} true`,
  });
}

/** ssh has one exit code for all of its failures, so only its words tell those that trying again would not mend. */
export function failureOf(route: Route, stderr: string): Failure {
  const last = oneLine(stderr.trim().split('\n').at(-1) ?? '').replace(/\.$/, '');
  const why = /Host key verification failed|HOST IDENTIFICATION HAS CHANGED/.test(stderr)
    ? 'its host key is unknown or has changed'
    : /Permission denied \(|Too many authentication failures/.test(stderr) && 'it has refused your key';
  if (!why) return unreachable(route, last || 'the connection was cut');
  return new Failure(`${route.name} cannot be reached: ${why}.`, {
    code: 'host_refused',
    fault: 'machine',
    details: [last],
    hint: `Mend that until "ssh ${route.destination} true" asks nothing. Then run: ad host ls`,
  });
}

export function isLinkFailure(error: unknown): error is Failure {
  return hasCode(error, 'host_unreachable', 'host_refused');
}
