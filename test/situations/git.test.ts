import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ACCEPTED, addRemote, commit, onBothGits, refusedBy } from '../gates/gits.ts';
import { shellTask, workplace } from '../support/setup.ts';

onBothGits((sandbox) => {
  test("a repository's own hooks folder stays configured, and runs beside the gates in a task", async (context) => {
    const box = await sandbox(context, { '.githooks/commit-msg': '#!/bin/sh\n! grep -q veto "$1"\n' });
    await box.git('config', 'core.hooksPath', '.githooks');
    const task = await shellTask(box, 'login');
    expect(await box.git('config', '--local', '--get-all', 'core.hooksPath')).toBe('.githooks');
    expect((await commit(box, task, 'feat: veto')).exitCode).toBe(1);
    expect(await commit(box, task, 'stuff')).toMatchObject(refusedBy('commit-lint'));
    expect(await commit(box, task, 'feat: fine')).toMatchObject(ACCEPTED);
    expect(await box.git('-C', task, 'status', '-s')).toBe('');
  });

  test("the gates act where husky's generated folder is configured but exists nowhere", async (context) => {
    const box = await sandbox(context, { '.husky/commit-msg': 'true\n' });
    await box.git('config', 'core.hooksPath', '.husky/_');
    const task = await shellTask(box, 'login');
    expect(await commit(box, task, 'stuff')).toMatchObject(refusedBy('commit-lint'));
    expect(await box.git('-C', task, 'status', '-s')).toBe('');
  });

  test('ad init in a linked worktree gates the whole repository, and sets no hooks path', async (context) => {
    const box = await sandbox(context);
    const linked = join(box.home, 'linked');
    await box.git('worktree', 'add', '-q', linked);
    await box.must('ad', ['init'], { cwd: linked });
    expect(await commit(box, linked, 'stuff')).toMatchObject(refusedBy('commit-lint'));
    expect(await commit(box, box.repo, 'feat: a')).toMatchObject(refusedBy('main-commit'));
    expect((await box.run('git', ['config', 'core.hooksPath'])).stdout).toBe('');
  });
});

// A link stands in for the file system of macOS, where both spellings name one folder.
test('a repository entered in another letter case is the same one', async () => {
  const box = await workplace();
  const cwd = join(box.home, 'APP');
  if (!existsSync(cwd)) symlinkSync(box.repo, cwd);
  await shellTask(box, 'one');
  const create = (name) => box.run('ad', ['new', name, '-d'], { cwd, env: { PWD: cwd } });
  expect((await create('one')).stderr).toContain('already a task called one in app');
  await create('two');
  expect(await box.row('two')).toMatchObject({ repo: 'app', directory: box.worktree('two') });
});

test('a task squashed on the upstream alone has landed, for prune and rm, once that is fetched', async () => {
  const box = await workplace();
  const pushTheirs = await addRemote(box);
  for (const name of ['pruned', 'removed', 'open']) {
    const task = await shellTask(box, name);
    for (const text of ['draft\n', 'final\n']) await box.commit(task, { [name]: text }, `feat: ${name}`);
  }
  const main = await box.git('rev-parse', 'main');
  await pushTheirs({ pruned: 'final\n' });
  await pushTheirs({ removed: 'final\n' });
  await pushTheirs({ pruned: 'moved on\n', open: 'draft\n' });
  const prune = async () => JSON.parse(await box.ad('prune', '--json')).removed.map(({ name }) => name);
  expect(await prune()).toEqual([]);

  await box.git('fetch', '-q');
  await box.ad('rm', 'removed');
  expect(await prune()).toEqual(['pruned']);
  expect(await box.git('branch', '--format=%(refname:short)')).toBe('feat/open\nmain');
  expect([existsSync(box.worktree('pruned')), await box.git('rev-parse', 'main')]).toEqual([false, main]);
});

test('what only the primary checkout ignores is not copied, since the task could commit it', async () => {
  const box = await workplace({
    '.gitignore': 'cache/\n',
    '.worktreeinclude': '.env\ncache\nshared\n.venv\n',
  });
  box.write('.gitignore', 'cache/\n.env\nshared\n');
  for (const path of ['.env', 'cache/a', '.venv/python']) box.write(path, 'mine');
  box.write('.venv/.gitignore', '*\n');
  symlinkSync(box.bin, join(box.repo, 'shared'));
  const { stderr } = await box.tryAd('new', 'one', '-d');
  await box.git('-C', box.worktree('one'), 'add', '-A');
  expect(await box.git('-C', box.worktree('one'), 'status', '-s')).toBe('');
  expect(stderr).toContain('Did not copy .env, shared');
  expect(['cache/a', '.venv/python'].map((path) => box.read(box.worktree('one', path)))).toEqual([
    'mine',
    'mine',
  ]);
  expect(box.read('.env')).toBe('mine');
});
