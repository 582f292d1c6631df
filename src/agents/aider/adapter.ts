import type { Adapter } from '../adapter.ts';

export const aider: Adapter = {
  name: 'aider',
  label: 'Aider',
  command: 'aider',
  packages: ['aider-chat'],
  launch: ({ args }) => ({ args }),
};
