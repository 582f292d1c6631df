import { defineConfig } from 'vitest/config';
import { retries } from './test/support/retries.ts';

/** Each tries one thing at every step, size or set-up that there is. */
const MATRICES = [
  'test/completions/shells',
  'test/doctor/*',
  'test/gates/coexistence',
  'test/install/{git-url,tarball,upgrade}',
  'test/setup/tmux-themes',
  'test/tasks/kills',
  'test/watcher/{faults,load,takeover}',
].map((name) => `${name}.test.ts`);

const patient = {
  // Shared machines differ threefold in speed.
  testTimeout: 300_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 20_000, interval: 50 } },
};

export default defineConfig({
  test: {
    reporters: ['default', retries],
    projects: [
      {
        test: {
          ...patient,
          name: 'product',
          include: ['test/**/*.test.ts'],
          exclude: ['test/real-agents/**', ...MATRICES],
          // Most of a test's time is spent waiting for a terminal.
          maxWorkers: 5,
        },
      },
      {
        test: { ...patient, name: 'matrices', include: MATRICES, maxWorkers: 3, sequence: { groupOrder: 1 } },
      },
      {
        test: {
          ...patient,
          name: 'agents',
          include: ['test/real-agents/*.test.ts'],
          maxWorkers: 2,
          sequence: { groupOrder: 2 },
          // An agent is another's program, with races of its own.
          retry: process.env.CI ? 2 : 0,
        },
      },
    ],
  },
});
