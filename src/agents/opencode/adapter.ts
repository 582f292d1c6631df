import type { Adapter } from '../adapter.ts';

export const opencode: Adapter = {
  name: 'opencode',
  label: 'OpenCode',
  command: 'opencode',
  packages: ['opencode-ai'],
  launch: ({ args }) => ({ args }),
};
