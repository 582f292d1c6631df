import { basename } from 'node:path';
import type { Adapter } from '../adapter.ts';

const SHELLS = /^-?(sh|ash|bash|dash|zsh|fish|ksh|mksh|csh|tcsh|nu|elvish|xonsh|pwsh)$/;

export const shell: Adapter = {
  name: 'shell',
  label: 'The shell',
  command: process.env.SHELL || 'sh',
  plain: true,
  launch: ({ args }) => ({ args }),
  observe: {
    pane: ({ command }) =>
      SHELLS.test(basename(command)) ? { state: 'idle_prompt' } : { state: 'running', reason: command },
    title: ({ title }) => title,
  },
};
