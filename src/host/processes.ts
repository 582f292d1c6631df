import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../errors.ts';
import { isWithin, namesIn } from './files.ts';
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

/** Also true, on Linux, of a process that its parent has not yet waited for. */
export function hasEnded(pid: number): boolean {
  try {
    return /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return !isRunning(pid);
  }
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

export interface RunningProcess {
  pid: number;
  command: string;
}

/** Those at work in a folder, or with this `NAME=value` in their environment. The caller's own jobs are left out. */
export async function processesIn(folder: string, variable: string): Promise<RunningProcess[]> {
  const pids = existsSync('/proc/self/cwd') ? pidsFromProc(folder, variable) : await pidsFromLsof(folder);
  if (pids.every((pid) => pid === process.pid)) return [];
  const [{ stdout }, ancestors] = await Promise.all([
    capture('ps', ['-A', '-ww', '-o', 'pid=', '-o', 'pgid=', '-o', 'args=']),
    ownAncestors(),
  ]);
  const all = [...stdout.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)].map(([, pid, group, command = '']) => ({
    pid: Number(pid),
    group,
    command,
  }));
  const ownGroups = all
    .filter(({ pid }) => pid === process.pid || ancestors.has(pid))
    .map(({ group }) => group);
  return all.filter(({ pid, group }) => pids.includes(pid) && !ownGroups.includes(group));
}

function pidsFromProc(folder: string, variable: string): number[] {
  const matches = (pid: number) => {
    try {
      const environment = () => readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
      return isWithin(readlinkSync(`/proc/${pid}/cwd`), folder) || environment().includes(variable);
    } catch {
      // It has ended, or is another user's.
      return false;
    }
  };
  return namesIn('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && matches(pid));
}

async function pidsFromLsof(folder: string): Promise<number[]> {
  const listed = await capture('lsof', ['-w', '-d', 'cwd', '-Fpn']).catch(() => undefined);
  return [...(listed?.stdout ?? '').matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].flatMap(([, pid, path = '']) =>
    isWithin(path, folder) ? Number(pid) : [],
  );
}
