import type { Adapter } from '../adapter.ts';

export const codex: Adapter = {
  name: 'codex',
  label: 'Codex',
  command: 'codex',
  packages: ['@openai/codex'],
  launch: ({ args }) => ({ args }),
};
