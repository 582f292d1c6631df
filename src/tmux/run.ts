import { Failure } from '../errors.ts';
import { capture, type Result, type RunOptions } from '../host/run.ts';
import { asArgument } from './escape.ts';

/** A server's socket path. Left out, it means the server in `$TMUX`, else the default one. */
export type Socket = string | undefined;
export type Command = string[];

const TIMEOUT_MS = 10_000;
/** A server of tmux 3.4 puts a backslash before whatever looks like a variable, in all that it prints but screens. */
const ESCAPED_DOLLAR = /\\\$(?=[A-Za-z_{])/g;

export function tmuxArguments(socket: Socket, commands: Command[]): string[] {
  const chained = commands.flatMap((command, index) => [...(index ? [';'] : []), ...command.map(asArgument)]);
  // Without -u, tmux turns non-ASCII and control characters into underscores under LANG=C.
  return ['-u', ...(socket ? ['-S', socket] : []), ...chained];
}

/** Runs commands in one call. tmux stops at the first that fails. */
export async function tryTmux(socket: Socket, commands: Command[], options?: RunOptions): Promise<Result> {
  const run = (what: Command[]) =>
    capture('tmux', tmuxArguments(socket, what), { timeout: TIMEOUT_MS, ...options });
  const result = await run(commands);
  const stdout = result.stdout.replace(ESCAPED_DOLLAR, '$');
  if (stdout === result.stdout || commands.some(([name]) => name === 'capture-pane')) return result;
  const escapes = (await run([['display-message', '-p', '$a']])).stdout.startsWith('\\');
  return escapes ? { ...result, stdout } : result;
}

export async function tmux(socket: Socket, commands: Command[], options?: RunOptions): Promise<string> {
  const { code, stdout, stderr } = await tryTmux(socket, commands, options);
  if (code !== 0)
    throw new Failure(`tmux ${commands[0]?.[0]} failed: ${stderr.trim() || 'it did not answer'}`, {
      code: 'tmux_failed',
      fault: 'machine',
    });
  return stdout.replace(/\n$/, '');
}
