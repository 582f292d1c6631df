import { defineConfig } from 'vitest/config';

const patient = {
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
