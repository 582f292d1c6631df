import { existsSync, symlinkSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isRunning } from '../../src/host/processes.ts';
import { shellTask, workplace } from '../support/setup.ts';
import { openTerminal } from '../support/terminal.ts';
import { ACCEPTED, addRemote, branchWith, commit, onBothGits, refusedBy } from './gits.ts';

/** Tests that pass unless the file `state` says "bad". */
const settings = (on = 'merge') => `[test]\ncommand = "echo testing; ! grep -q bad state"\non = ["${on}"]\n`;
const FILES = { state: 'good\n' };
const namesAdTest = { exitCode: 1, stderr: expect.stringContaining('ad test') };

test('ad test records a pass for the working tree, and a merge still tests in a clean checkout', async () => {
  const box = await workplace(FILES);
  box.settings('[test]\ncommand = "echo testing $AD_TASK; echo run >>~/runs"');
  const task = await shellTask(box, 'login');
  box.write(join(task, 'new'), 'untracked');
  expect(await box.ad('test', 'login')).toMatch(/^testing login\nThe tests passed/);
  await box.commit(task, {}, 'feat: add login');
  expect(await box.rows('--git')).toMatchObject([{ ready: true, tests: 'passed' }]);
  await box.ad('merge', 'login');
  expect(box.read(join(box.home, 'runs'))).toBe('run\nrun\n');
});

test('ad test needs no state folder, temporary folder or tmux', async () => {
  const box = await workplace(FILES);
  box.write('.ad.toml', settings());
  await box.ad('trust');
  const env = { TMPDIR: '/nowhere', TMUX: '/nowhere,1,0' };
  expect(await box.run('ad', ['test'], { env })).toMatchObject({ exitCode: 0, stderr: '' });
  expect(['locks', 'bin', 'inbox'].filter((name) => existsSync(join(box.state, name)))).toEqual([]);
});

test("a repository's command runs only once it is accepted", async () => {
  const box = await workplace({ ...FILES, '.ad.toml': settings() });
  expect(await box.tryAd('test')).toMatchObject({ ...refusedBy('test'), stdout: '' });
  const terminal = await openTerminal(box, ['ad', 'test']);
  await expect.poll(terminal.screen).toContain('Let ad run');
  await terminal.press('Enter');
  await expect.poll(terminal.screen).toContain('The tests passed');
});

test('a timeout ends the whole process group', async () => {
  const box = await workplace();
  box.settings(`[test]\ntimeout = 1\ncommand = "(trap '' TERM; exec sleep 300) & echo $! >~/pid; wait"`);
  expect((await box.tryAd('test')).stderr).toContain('did not finish in 1 seconds');
  await expect.poll(() => isRunning(Number(box.read(join(box.home, 'pid'))))).toBe(false);
});

test('ad merge says so when test.on leaves merges out', async () => {
  const box = await workplace(FILES);
  box.settings(settings('push'));
  await box.commit(await shellTask(box, 'login'), { state: 'bad' }, 'feat: a');
  expect(await box.tryAd('merge', 'login')).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('Not tested'),
  });
});

onBothGits((sandbox) => {
  async function gated(context, on) {
    const box = await sandbox(context, FILES);
    const pushTheirs = await addRemote(box);
    box.settings(settings(on));
    await box.ad('init');
    return { box, pushTheirs, git: (...args) => box.run('git', args) };
  }

  test('a merge into main is tested, and again when it is concluded by hand', async (context) => {
    const { box, git } = await gated(context);
    await branchWith(box, 'broken', { state: 'bad' });
    expect(await git('merge', '--no-ff', 'broken')).toMatchObject(refusedBy('test'));
    expect(await git('commit', '--no-edit')).toMatchObject(refusedBy('test'));
    box.write('state', 'mended');
    expect(await git('commit', '--no-edit')).toMatchObject(namesAdTest);
    expect(await git('commit', '-am', 'Bring it in')).toMatchObject(ACCEPTED);
    await branchWith(box, 'fine', { other: 'x' });
    expect(await git('merge', '--no-ff', 'fine')).toMatchObject(ACCEPTED);
  });

  test('a pull of upstream is not tested, even through a conflict', async (context) => {
    const { box, git, pushTheirs } = await gated(context);
    await box.commit(box.repo, { ours: 'x' }, 'feat: ours');
    await pushTheirs({ state: 'bad' });
    expect(await git('pull', '--no-rebase')).toMatchObject(ACCEPTED);
    await pushTheirs({ ours: 'y' });
    expect((await git('pull', '--no-rebase')).stdout).toContain('CONFLICT');
    expect(await git('commit', '-a', '--no-edit')).toMatchObject(ACCEPTED);
  });

  test('a commit is judged by the tree that it stores', async (context) => {
    const { box, git } = await gated(context, 'commit');
    await box.git('switch', '-qc', 'side');
    box.write('state', 'bad');
    expect((await git('commit', '-am', 'feat: a')).stderr).toContain('The tests failed');
    await box.git('add', 'state');
    box.write('state', 'mended');
    await box.ad('test');
    expect(await git('commit', '-m', 'feat: a')).toMatchObject(namesAdTest);
    box.write('scratch', 'untracked');
    expect(await git('commit', '-m', 'feat: a', 'state')).toMatchObject({ exitCode: 0, stderr: '' });
  });

  test('a push is judged by what is pushed', async (context) => {
    const { box, git } = await gated(context, 'push');
    await branchWith(box, 'broken', { state: 'bad' });
    expect(await git('push', 'origin', 'broken')).toMatchObject(namesAdTest);
    await box.git('switch', '-q', 'broken');
    expect((await git('push', 'origin', 'broken')).stderr).toContain('The tests failed');
    await box.commit(box.repo, FILES, 'fix: mend it');
    expect(await git('push', 'origin', 'broken')).toMatchObject(ACCEPTED);
    expect(await git('push', 'origin', ':broken')).toMatchObject(ACCEPTED);
  });

  test('tests that make a repository of their own leave the real one alone', async (context) => {
    const { box } = await gated(context);
    box.settings(
      `[test]\non = ["commit"]\ncommand = 'mkdir ~/inner && cd ~/inner && git init -q && git commit --allow-empty -m inner'`,
    );
    const linked = join(box.home, 'linked');
    await box.git('worktree', 'add', '-q', linked);
    expect(await commit(box, linked, 'feat: outer')).toMatchObject(ACCEPTED);
    expect(await box.git('log', '--format=%s', 'linked')).toBe('feat: outer\nchore: start');
    expect(await box.git('config', 'core.bare')).toBe('false');
    expect(await box.git('-C', join(box.home, 'inner'), 'log', '--format=%s')).toBe('inner');
  });

  test('a gate that throws or is killed stops git and says so', async (context) => {
    const { box } = await gated(context);
    await box.git('switch', '-qc', 'side');
    symlinkSync('.ad.toml', join(box.repo, '.ad.toml'));
    expect((await commit(box, box.repo, 'feat: a')).stderr).toContain('could not decide');
    unlinkSync(join(box.repo, '.ad.toml'));
    box.write(join(box.state, 'bin/ad'), '#!/bin/sh\nkill -9 $$');
    expect(await commit(box, box.repo, 'feat: a')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('before deciding'),
    });
  });
});
