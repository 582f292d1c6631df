import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../errors.ts';
import { capture } from './run.ts';

/** Signals a process of ours, or a group when `pid` is negative. False if there is none. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch (error) {
    if (hasCode(error, 'ESRCH', 'EPERM')) return false;
    throw error;
  }
}

export function isRunning(pid: number): boolean {
  return pid > 0 && signal(pid, 0);
}

export async function childrenOf(parent: number): Promise<number[]> {
  const { stdout } = await capture('ps', ['-A', '-o', 'pid=', '-o', 'ppid=']);
  const rows = stdout.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  return rows.flatMap(([pid, ppid]) => (pid && ppid === parent ? pid : []));
}

/** Empty if there is no such process. */
export async function commandLineOf(pid: number): Promise<string> {
  return (await capture('ps', ['-ww', '-o', 'args=', '-p', String(pid)])).stdout.trim();
}

/** Polls until the condition holds. False if time ran out first. */
export async function until(
  condition: () => boolean | Promise<boolean>,
  timeoutMs: number,
  intervalMs = 10,
): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!(await condition())) {
    if (performance.now() > deadline) return false;
    await sleep(intervalMs);
  }
  return true;
}
