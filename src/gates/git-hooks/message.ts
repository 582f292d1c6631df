import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { askGit } from '../../git/run.ts';
import { caller } from '../../host/caller.ts';
import { readText } from '../../host/files.ts';
import { capture } from '../../host/run.ts';
import { storedMessage } from '../stored-message.ts';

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

const SETTINGS = '^(core\\.comment(char|string)|commit\\.(cleanup|verbose))$';
/** Without a comment or stray white space, every way of cleaning up gives the same message. */
const NEEDS_CLEANING = /^[^\w\n]|^\n\n|[ \t\r]$/m;

/** What git will store of the file that it gives to commit-msg. */
export async function readMessage(file: string, cwd: string): Promise<string> {
  const text = readFileSync(file, 'utf8');
  if (/^\w/.test(text) && !NEEDS_CLEANING.test(text)) return text.trimEnd();

  // This carries what was given with `git -c`.
  const env = { GIT_CONFIG_PARAMETERS: caller().env.GIT_CONFIG_PARAMETERS };
  const [config = '', args] = await Promise.all([
    askGit(cwd, ['config', '--get-regexp', SETTINGS], { env }),
    callerArguments(),
  ]);
  const setting = (name: string) => [...config.matchAll(new RegExp(`^${name} (.*)`, 'gm'))].at(-1)?.[1];
  return storedMessage(text, {
    mode: cleanupFlag(args) ?? setting('commit.cleanup') ?? 'default',
    comment: setting('core.comment\\w+') ?? '#',
    // This is how git tells a hook that it opened no editor.
    edited: caller().env.GIT_EDITOR !== ':',
    verbose:
      args.some((arg) => /^(--verbose$|-[aenqs]*v)/.test(arg)) ||
      /^(true|yes|on|[1-9])/i.test(setting('commit.verbose') ?? ''),
  });
}

function cleanupFlag(args: string[]): string | undefined {
  const at = args.findLastIndex((arg) => /^--cleanup(=\w+)?$/.test(arg));
  return at < 0 ? undefined : (args[at]?.split('=')[1] ?? args[at + 1]);
}
