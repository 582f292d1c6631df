import { spawn } from 'node:child_process';
import { messageOf } from '../errors.ts';
import { WATCHER_PID_FILE } from '../sessions/inbox/lease.ts';
import { LAUNCHER } from '../store/launcher.ts';
import { log } from './log.ts';

/** The pause keeps a watcher that cannot live from being started without rest. One that is unreaped would pass for alive. */
const SCRIPT = `read -r _ && exit
sleep 1
read -r holder <"$1" && [ "$holder" = "$2" ] && rm -f "$1"
exec "$3" watch --detach`;

/**
 * Leaves a shell waiting on a pipe, which closes however this process ends, and then starts another watcher.
 * Without it the status line would stand still until some hook came. Returns the way to send the shell home.
 */
export function postGuard(): () => void {
  const args = ['-c', SCRIPT, 'ad-guard', WATCHER_PID_FILE, String(process.pid), LAUNCHER];
  const guard = spawn('/bin/sh', args, { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  guard.on('error', (error) => log(`Nothing will replace the watcher if it is killed: ${messageOf(error)}`));
  guard.stdin?.on('error', () => {});
  guard.unref();
  return () => void guard.stdin?.end('\n');
}
