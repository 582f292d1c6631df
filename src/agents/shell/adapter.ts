import { basename } from 'node:path';
import { caller } from '../../host/caller.ts';
import type { Adapter } from '../adapter.ts';
import { typeLine } from './typing.ts';

const SHELLS = /^-?(sh|ash|bash|dash|zsh|fish|ksh|mksh|csh|tcsh|nu|elvish|xonsh|pwsh)$/;

export function isShell(command: string): boolean {
  return SHELLS.test(basename(command));
}

/** A shell that will sit at its prompt, as opposed to one that runs a script and ends. */
export function isInteractiveShell(program: string, args: string[]): boolean {
  return isShell(program) && args.every((arg) => /^-[^c]*$|^--/.test(arg));
}

/** What a shell's command line runs, unless it sits at a prompt. `ps` has split it at every blank. */
export function scriptRunBy([program = '', ...args]: string[]): string | undefined {
  const isBatch = /^(-[a-z]*[ceux]|[^-])/.test(args[0] ?? '');
  const script = basename(args.find((arg) => !arg.startsWith('-')) ?? '');
  return isShell(program) && isBatch && script ? script : undefined;
}

export const shell: Adapter = {
  name: 'shell',
  label: 'The shell',
  get command() {
    return caller().env.SHELL || 'sh';
  },
  plain: true,
  launch: ({ args }) => ({ args }),
  observe: {
    pane: ({ command }) =>
      isShell(command) ? { state: 'idle_prompt' } : { state: 'running', reason: command },
    title: ({ title }) => title,
  },
  control: {
    send: (handle, text) => typeLine(handle, text).then(() => 'command'),
    answer: (handle, _dialog, text) => typeLine(handle, text),
    interrupt: (handle) => handle.press('C-c'),
  },
};
