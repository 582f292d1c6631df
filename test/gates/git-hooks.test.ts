import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { emptySandbox, shellTask, workplace } from '../support/setup.ts';
import { commit, refusedBy } from './gits.ts';

test('gates act in a task, and in the primary checkout only after ad init', async () => {
  const box = await workplace();
  const task = await shellTask(box, 'login');
  expect(await commit(box, task, 'stuff')).toMatchObject(refusedBy('commit-lint'));
  expect(await commit(box, task, 'feat: add login')).toMatchObject({ exitCode: 0, stderr: '' });
  expect((await commit(box, box.repo, 'stuff')).exitCode).toBe(0);
  expect(await commit(box, box.repo, 'feat: a', { env: { AD_LAUNCH: 'an-agent' } })).toMatchObject(
    refusedBy('main-commit'),
  );
  await box.ad('init');
  expect(await commit(box, box.repo, 'feat: a')).toMatchObject(refusedBy('main-commit'));
  expect(await box.git('status', '-s')).toBe('');
});

test("a repository's first commit is allowed", async () => {
  const box = emptySandbox();
  await box.git('init', '-q', box.repo);
  await box.ad('init');
  expect((await commit(box, box.repo, 'chore: start')).exitCode).toBe(0);
  expect(await commit(box, box.repo, 'chore: more')).toMatchObject(refusedBy('main-commit'));
});

test('a default branch of any name is protected, and a side branch is not', async () => {
  const box = await workplace();
  await box.git('branch', '-m', 'stable');
  await box.ad('init');
  expect(await commit(box, box.repo, 'feat: a')).toMatchObject(refusedBy('main-commit'));
  await box.git('switch', '-qc', 'side');
  expect((await commit(box, box.repo, 'feat: a')).exitCode).toBe(0);
});

test('a broken project file refuses the commit and names its line', async () => {
  const box = await workplace();
  const task = await shellTask(box, 'login');
  box.write('.ad.toml', '[gates]\n\ncommit_lint = nope');
  expect(await commit(box, task, 'feat: a')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('.ad.toml, line 3'),
  });
  box.write('.ad.toml', '[gates]\n\ncommit_lint = false');
  expect((await commit(box, task, 'stuff')).exitCode).toBe(0);
});

test('once ad is uninstalled, the hooks warn and let git go on', async () => {
  const box = await workplace();
  await box.ad('init');
  const launcher = join(box.state, 'bin/ad');
  box.write(launcher, box.read(launcher).replace(/^entry=.*/m, 'entry=/gone'));
  rmSync(join(box.bin, 'ad'));
  expect(await commit(box, box.repo, 'stuff')).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('no longer installed'),
  });
});
