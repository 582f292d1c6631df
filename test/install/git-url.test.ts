import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { emptySandbox } from '../support/setup.ts';
import { doMainJob } from './support/main-job.ts';
import { freshCheckout, install } from './support/npm.ts';

test('installed from a git URL, it does the main job', { timeout: 300_000 }, async () => {
  const box = emptySandbox();
  const checkout = freshCheckout(box);
  await box.initRepo({}, checkout);
  await install(box, `git+file://${checkout}`, join(box.root, 'prefix'));
  rmSync(checkout, { recursive: true });
  await doMainJob(box);
});
