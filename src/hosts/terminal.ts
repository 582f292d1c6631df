import { spawnSync } from 'node:child_process';
import { caller } from '../host/caller.ts';
import { SSH_FAILED, sshArguments } from '../ssh/connection.ts';
import { type Host, routeTo, scriptFor } from './host.ts';

/** Hands the terminal to `ad` on a host, and returns the exit code: 255 if the connection failed. */
export function showFrom(host: Host, ...words: string[]): number {
  // It has a connection of its own, since sshd allows only ten sessions on a shared one.
  const route = { ...routeTo(host), flags: ['-o', 'LogLevel=ERROR'] };
  // A host may not know this terminal by name, and every one knows that.
  const env = { ...caller().env, ...route.env, TERM: 'xterm-256color' };
  const args = sshArguments(route, scriptFor(host, ...words), true);
  return spawnSync('ssh', args, { env, cwd: '/', stdio: 'inherit' }).status ?? SSH_FAILED;
}
