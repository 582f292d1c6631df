import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isRunning, signal } from '../../src/host/processes.ts';
import { addRemote, newTool } from '../gates/gits.ts';
import { land, refusal, sh, testedProject } from '../support/landing.ts';
import { emptySandbox, shellTask, workplace } from '../support/setup.ts';

test('an unlocked git-crypt repository gives readable files, to the task and to the tests', async ({
  skip,
}) => {
  if (!existsSync('/usr/bin/git-crypt') && !process.env.AD_TEST_NO_SKIPS) skip('git-crypt is not installed');
  const box = await workplace();
  await box.must('git-crypt', ['init']);
  await box.commit(
    box.repo,
    { '.gitattributes': 'secret filter=git-crypt\n', secret: 'one' },
    'feat: keep a secret',
  );
  box.settings('[test]\ncommand = "grep two secret"');
  const a = await shellTask(box, 'a');
  expect(box.read(join(a, 'secret'))).toBe('one');
  await box.commit(a, { secret: 'two' }, 'feat: change it');
  await land(box, 'a');
  await box.ad('undo');
  expect([box.read('secret'), box.read(join(a, 'secret')), await sh(box, a, 'git status -s')]).toEqual([
    'two',
    'two',
    '',
  ]);
});

test('a post-checkout hook runs in the new worktree, and its failure is a warning', async () => {
  const box = await workplace({ 'requirements.txt': '' });
  box.write('.git/hooks/post-checkout', '#!/bin/sh\necho "$3 $PWD has no packages"; exit 1');
  const { exitCode, stderr } = await box.tryAd('new', 'a', '-d');
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining(`1 ${box.worktree('a')} has no packages`)]);
  expect(stderr).toContain('Nothing was installed for requirements.txt');
});

test("a hook that runs a program from a task's worktree is mended or named when that goes", async () => {
  const box = await workplace({ '.gitignore': '.venv\n' });
  const a = await shellTask(box, 'a');
  for (const top of [a, box.repo]) box.write(join(top, '.venv/bin/python'), '#!/bin/sh\necho checked');
  box.write('.git/hooks/post-commit', `#!/bin/sh\n${a}/.venv/bin/python\n`);
  box.write('.git/hooks/pre-push', `#!/bin/sh\n"${a}/.venv/bin/other"\n`);
  expect((await box.tryAd('rm', 'a')).stderr).toContain('pre-push names .venv/bin/other');
  expect((await box.run('git', ['commit', '--allow-empty', '-m', 'x'])).stderr).toContain('checked');
});

test('a process that outlives its task is named', async () => {
  const box = await workplace();
  await shellTask(box, 'a');
  await box.tmux(
    'send-keys',
    '-t',
    (await box.row('a')).pane,
    'cd /; nohup sleep 600 >/dev/null 2>&1 & echo $! >~/pid',
    'Enter',
  );
  await expect.poll(() => box.read(join(box.home, 'pid'))).toMatch(/\d/);
  const pid = Number(box.read(join(box.home, 'pid')));
  onTestFinished(() => void signal(pid, 'SIGKILL'));
  await expect.poll(() => box.must('ps', ['-o', 'args=', '-p', String(pid)])).toBe('sleep 600');
  const { stderr } = await box.tryAd('rm', 'a');
  if (process.platform === 'linux')
    expect(stderr).toBe(`Still running from a: sleep 600 (${pid}). To end that: kill ${pid}`);
  expect(isRunning(pid)).toBe(true);
});

test('the files that ad itself copied go without a word', async () => {
  const box = await workplace({ '.gitignore': '.env\n', '.husky/pre-commit': '' });
  for (const [path, text] of [
    ['.env', 'A=1'],
    ['.husky/_/.gitignore', '*'],
    ['.husky/_/h', ''],
  ])
    box.write(path, text);
  await box.git('config', 'core.hooksPath', '.husky/_');
  expect(existsSync(join(await shellTask(box, 'a'), '.husky/_/h'))).toBe(true);
  expect(await box.tryAd('rm', 'a')).toMatchObject({ exitCode: 0, stderr: '' });
});

test('a paused cherry-pick is seen where refs are no files', async (context) => {
  const box = emptySandbox();
  box.link('git', newTool('git', context));
  await box.must('git', ['config', '--global', 'init.defaultRefFormat', 'reftable']);
  await box.initRepo({ f: '0' });
  await box.enterTmux();
  const a = await shellTask(box, 'a');
  await box.commit(a, { g: '' }, 'feat: one');
  await box.commit(box.repo, { g: '' }, 'feat: the same');
  await box.commit(a, { h: '' }, 'feat: two');
  await sh(box, a, 'git cherry-pick main || true');
  expect(await refusal(box, 'a')).toContain('a cherry-pick in progress');
  await box.ad('rm', '-f', 'a');
  await box.ad('undo');
  await sh(box, a, 'git cherry-pick --abort');
  await land(box, 'a');
});

test('a task lives its whole life under safe.bareRepository=explicit', async () => {
  const { box } = await testedProject('true');
  await addRemote(box);
  await box.git('push', '-q', 'origin', 'main:theirs');
  await box.git('config', 'remote.origin.uploadpack', 'git -c safe.bareRepository=all upload-pack');
  await box.git('config', '--global', 'safe.bareRepository', 'explicit');
  await box.commit(await shellTask(box, 'b', '--branch', 'theirs'), { one: '' }, 'feat: one');
  await box.commit(box.repo, { two: '' }, 'feat: two');
  expect((await box.rows('--git')).find(({ name }) => name === 'b')).toMatchObject({ ahead: 1, behind: 1 });
  await land(box, 'b');
  await box.ad('undo');
  expect(existsSync(box.worktree('b', 'one'))).toBe(true);
});
