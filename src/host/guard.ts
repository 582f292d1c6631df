import { spawn } from 'node:child_process';
import { caller } from './caller.ts';

/**
 * Has a script run if this process ends, even by SIGKILL, before it has called the function that is returned.
 * A shell waits on a pipe for that, which the kernel closes.
 */
export function ifWeDie(script: string, args: string[], onError: (error: Error) => void): () => void {
  const guard = spawn('/bin/sh', ['-c', `read -r _ && exit\n${script}`, 'ad-guard', ...args], {
    cwd: '/',
    env: caller().env,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  guard.on('error', onError).unref();
  guard.stdin?.on('error', () => {});
  return () => void guard.stdin?.end('\n');
}
