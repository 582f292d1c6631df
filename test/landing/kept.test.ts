import { expect, test } from 'vitest';
import { land, taskWith } from '../support/landing.ts';
import { workplace } from '../support/setup.ts';

test('landed work that the base has edited does not pass for reverted, whatever its size', async () => {
  const box = await workplace();
  const job = await taskWith(box, 'job', { list: '1\n2\n3\n' });
  await box.commit(box.repo, { other: '' }, 'feat: other');
  await land(box, 'job', { keep: true });
  await box.commit(box.repo, { list: 'one\n2\n3\n' }, 'feat: spell');
  // Four lines are also what a conflict in one adds.
  for (const list of ['1\n2\n3\n4\n', '1\n2\n3\n4\n5\n']) {
    await box.commit(job, { list }, 'feat: more');
    await land(box, 'job', { keep: true });
  }
  expect(box.read(`${box.repo}/list`)).toBe('one\n2\n3\n4\n5\n');
});
