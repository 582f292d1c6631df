import { chmodSync, existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellTask, workplace } from '../support/setup.ts';

/** Every file's kind, mode and bytes, and all that git says of the worktree. */
const PICTURE = `find . -name .git -prune -o ! -type d -print | sort | while IFS= read -r f; do ls -ld "$f" | cut -c1-10; cksum "$f" 2>&1; done
git status -sb; git status | grep rebas; git ls-files -sv; git rev-parse HEAD`;

async function expectUndoable(box, task) {
  const picture = () => box.must('sh', ['-c', PICTURE], { cwd: task });
  const before = await picture();
  expect((await box.tryAd('rm', 'login')).exitCode).toBe(1);
  await box.ad('rm', '--force', 'login');
  expect(existsSync(task)).toBe(false);
  await box.git('reflog', 'expire', '--expire=now', '--all');
  await box.git('gc', '-q', '--prune=now');
  await box.ad('undo');
  expect(await picture()).toBe(before);
}

test('undo is exact to the byte, whatever git would make of the files, and no secret enters git', async () => {
  const box = await workplace({
    '.gitattributes': '* text=auto\n',
    crlf: 'a\n',
    gone: '',
    hidden: 'h',
    'was-file': '',
    'was-folder/a': '',
  });
  const task = await shellTask(box, 'login');
  for (const path of ['gone', 'was-file', 'was-folder']) rmSync(join(task, path), { recursive: true });
  await box.git('-C', task, 'update-index', '--assume-unchanged', 'hidden');
  const files = {
    crlf: 'a\r\n',
    hidden: 'edited',
    'was-file/a': '1',
    'was-folder': '2',
    'odd "名" \n': '3',
    '.env': 'SECRET=1',
    intended: '4',
  };
  for (const [path, text] of Object.entries(files)) box.write(join(task, path), text);
  await box.git('-C', task, 'add', 'crlf');
  await box.git('-C', task, 'add', '-N', 'intended');
  chmodSync(join(task, '.env'), 0o600);
  symlinkSync('nowhere', join(task, 'link'));
  await expectUndoable(box, task);
  await box.ad('rm', '--force', 'login');
  expect(await box.git('cat-file', '--batch-all-objects', '--batch')).not.toContain('SECRET');
});

test('a rebase in progress counts as work, and can be finished after undo', async () => {
  const box = await workplace({ a: '0' });
  const task = await shellTask(box, 'login');
  await box.commit(task, { a: 'task' }, 'feat: one');
  await box.commit(task, { b: 'task' }, 'feat: two');
  await box.commit(box.repo, { a: 'main' }, 'feat: other');
  await box.run('git', ['rebase', 'main'], { cwd: task });
  await expectUndoable(box, task);
  await box.must('sh', ['-c', 'echo both >a && git add a && GIT_EDITOR=true git rebase --continue'], {
    cwd: task,
  });
  expect(await box.git('log', '-3', '--format=%s', 'feat/login')).toBe('feat: two\nfeat: one\nfeat: other');
});

test('a submodule with its own commit counts as work, and comes back with it', async () => {
  const box = await workplace();
  await box.git('config', '--global', 'protocol.file.allow', 'always');
  await box.initRepo({}, join(box.home, 'lib'));
  await box.git('submodule', '-q', 'add', join(box.home, 'lib'));
  await box.commit(box.repo, {}, 'feat: add lib');
  const task = await shellTask(box, 'login', '--no-setup');
  await box.git('-C', task, 'submodule', '-q', 'update', '--init');
  await box.commit(join(task, 'lib'), { mine: 'm' }, 'feat: only here');
  await expectUndoable(box, task);
  expect(await box.git('-C', join(task, 'lib'), 'log', '-1', '--format=%s')).toBe('feat: only here');
});

test('a detached commit, and a repository inside the worktree, come back', async () => {
  const box = await workplace();
  const task = await shellTask(box, 'login');
  await box.git('-C', task, 'checkout', '-q', '--detach');
  await box.commit(task, { a: '' }, 'feat: adrift');
  await box.initRepo({ inner: 'i' }, join(task, 'inner'));
  await expectUndoable(box, task);
  expect(await box.git('-C', join(task, 'inner'), 'log', '--format=%s')).toBe('chore: start');
});

test('undo never takes the place of a newer task, and a locked worktree is not removed', async () => {
  const box = await workplace();
  await box.commit(await shellTask(box, 'login'), { old: '' }, 'feat: old');
  await box.ad('rm', '-f', 'login');
  const task = await shellTask(box, 'login');
  expect((await box.tryAd('undo')).exitCode).toBe(1);
  expect([existsSync(task), existsSync(join(task, 'old'))]).toEqual([true, false]);
  await box.git('worktree', 'lock', task);
  expect((await box.tryAd('rm', '-f', 'login')).stderr).toContain('git worktree unlock');
});
