import type { Adapter } from '../adapter.ts';

export const pi: Adapter = {
  name: 'pi',
  label: 'pi',
  command: 'pi',
  packages: ['@earendil-works/pi-coding-agent'],
  launch: ({ args }) => ({ args }),
};
