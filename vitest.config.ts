import { defineConfig } from 'vitest/config';

const patient = {
  // Real terminals and agents lose a race now and then on a crowded machine.
  retry: process.env.CI ? 2 : 0,
  testTimeout: 120_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 20_000, interval: 50 } },
};

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          ...patient,
          name: 'product',
          include: ['test/**/*.test.ts'],
          exclude: ['test/real-agents/**'],
        },
      },
      { test: { ...patient, name: 'agents', include: ['test/real-agents/*.test.ts'] } },
    ],
  },
});
