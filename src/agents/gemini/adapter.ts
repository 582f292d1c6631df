import type { Adapter } from '../adapter.ts';

export const gemini: Adapter = {
  name: 'gemini',
  label: 'Gemini CLI',
  command: 'gemini',
  packages: ['@google/gemini-cli'],
  launch: ({ args }) => ({ args }),
};
