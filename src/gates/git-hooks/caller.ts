import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { readText } from '../../host/files.ts';
import { capture } from '../../host/run.ts';

/** Shims and hook managers stand between git and us. */
const GENERATIONS = 8;

interface Process {
  parent: number;
  words: string[];
}

/** The arguments of the git command that fired this hook, which git does not pass on. Empty if they cannot be read. */
export async function callerArguments(): Promise<string[]> {
  let pid = process.ppid;
  for (let generation = 0; generation < GENERATIONS && pid > 1; generation++) {
    const { parent, words } = await describe(pid).catch((): Process => ({ parent: 0, words: [] }));
    if (basename(words[0] ?? '') === 'git') return words.slice(1);
    pid = parent;
  }
  return [];
}

async function describe(pid: number): Promise<Process> {
  if (existsSync('/proc/self/cmdline')) {
    const parent = /^PPid:\s*(\d+)/m.exec(readText(`/proc/${pid}/status`) ?? '')?.[1];
    return { parent: Number(parent), words: readText(`/proc/${pid}/cmdline`)?.split('\0') ?? [] };
  }
  const { stdout } = await capture('ps', ['-ww', '-o', 'ppid=', '-o', 'args=', '-p', String(pid)]);
  const [parent, ...words] = stdout.trim().split(/\s+/);
  return { parent: Number(parent), words };
}
