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

/** Each process's parent, by process id. */
async function loadParents(): Promise<Map<number, number>> {
  const { stdout } = await capture('ps', ['-A', '-o', 'pid=', '-o', 'ppid=']);
  return new Map(
    [...stdout.matchAll(/(\d+) +(\d+)/g)].map(([, pid, parent]) => [Number(pid), Number(parent)]),
  );
}

export async function childrenOf(pid: number): Promise<number[]> {
  return [...(await loadParents())].flatMap(([child, parent]) => (parent === pid ? child : []));
}

/** The processes that this one descends from. A sandbox may hide all but its parent. */
export async function ownAncestors(): Promise<Set<number>> {
  const parents = await loadParents().catch(() => undefined);
  const found = new Set<number>();
  for (let pid = process.ppid; pid > 0 && !found.has(pid); pid = parents?.get(pid) ?? 0) found.add(pid);
  return found;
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

/** For each of these processes, the words of the command that has taken the foreground of its terminal from it. */
export async function foregroundCommands(pids: number[]): Promise<Map<number, string[]>> {
  const listed = await capture('ps', ['-A', '-o', 'pid=', '-o', 'tpgid=', '-o', 'args=']).catch(
    () => undefined,
  );
  const rows = (listed?.stdout ?? '').split('\n').map((line) => line.trim().split(/\s+/));
  const byPid = new Map(
    rows.map(([pid, leader, ...words]) => [Number(pid), { leader: Number(leader), words }]),
  );
  return new Map(
    pids.map((pid) => {
      const leader = byPid.get(pid)?.leader ?? pid;
      return [pid, (leader !== pid && byPid.get(leader)?.words) || []];
    }),
  );
}
