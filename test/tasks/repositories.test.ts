import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellTask, workplace } from '../support/setup.ts';

const TESTS = '[test]\ncommand = "true"';

test.each([
  ['master', 'a remote without HEAD'],
  ['stable', 'no remote'],
  ['release/2', 'a remote with HEAD'],
])('tasks land on %s with %s', async (branch, remote) => {
  const box = await workplace();
  box.settings(TESTS);
  await box.git('branch', '-m', branch);
  if (remote !== 'no remote') {
    await box.git('clone', '-q', '--bare', box.repo, join(box.home, 'origin.git'));
    await box.git('remote', 'add', 'origin', join(box.home, 'origin.git'));
    await box.git('fetch', '-q');
    await box.git('remote', 'set-head', 'origin', remote.endsWith('with HEAD') ? branch : '--delete');
    await box.git('switch', '-qc', 'elsewhere');
  }
  await box.commit(await shellTask(box, 'one'), { a: 'landed' }, 'feat: a');
  await box.ad('merge', 'one');
  expect(await box.git('show', `${branch}:a`)).toBe('landed');
});

test.each(['shop.git', 'shop/.bare'])('a task lives its whole life in the bare layout %s', async (layout) => {
  const box = await workplace({ '.gitignore': '.env\n' });
  box.settings('[test]\ncommand = "test -e .env"');
  const bare = join(box.home, layout);
  const main = join(box.home, 'shop/main');
  await box.git('clone', '-q', '--bare', box.repo, bare);
  if (layout.endsWith('.bare')) box.write(join(box.home, 'shop/.git'), 'gitdir: ./.bare\n');
  await box.git('-C', bare, 'worktree', 'add', '-q', main, 'main');
  box.write(join(main, '.env'), 'KEY=1');
  box.repo = layout.endsWith('.bare') ? join(box.home, 'shop') : bare;

  const directory = await shellTask(box, 'a');
  expect(box.read(join(directory, '.env'))).toBe('KEY=1');
  const refused = await box.run('git', ['commit', '--allow-empty', '-m', 'stuff'], { cwd: directory });
  expect(refused.stderr).toContain('commit-lint');
  await box.commit(directory, { a: 'landed' }, 'feat: a');
  await box.ad('rm', '--force', 'a');
  await box.ad('undo');
  await box.must('ad', ['merge'], { cwd: directory });
  expect([box.read(join(main, 'a')), existsSync(directory)]).toEqual(['landed', false]);
  expect(await box.git('-C', main, 'status', '--porcelain')).toBe('');

  await shellTask(box, 'b');
  const file = join(box.state, 'tasks', readdirSync(join(box.state, 'tasks'))[0]);
  box.write(file, JSON.stringify({ ...JSON.parse(box.read(file)), directory: main }));
  expect((await box.tryAd('rm', '--force', 'b')).stderr).toContain('has the base main checked out');
});

test('a subfolder, a symlink and another worktree all lead to the same repository', async () => {
  const box = await workplace({ 'src/a': '' });
  symlinkSync(box.repo, join(box.home, 'link'));
  const places = {
    one: join(box.repo, 'src'),
    two: join(box.home, 'link'),
    three: box.worktree('one', 'src'),
  };
  for (const [name, cwd] of Object.entries(places))
    await box.must('ad', ['new', name, '-d'], { cwd, env: { PWD: cwd } });
  expect(readdirSync(box.worktree('')).sort()).toEqual(['one', 'three', 'two']);
});

test('the same name in two repositories can be told apart', async () => {
  const box = await workplace();
  const other = join(box.home, 'api');
  await box.initRepo({}, other);
  await shellTask(box, 'one');
  await box.must('ad', ['new', 'one', '-d'], { cwd: other });
  await box.ad('rm', 'api/one');
  expect(await box.rows()).toMatchObject([{ repo: 'app', name: 'one', alive: true }]);
});

test('from a deleted directory, what needs no directory works and the rest says why not', async () => {
  const box = await workplace();
  const directory = await shellTask(box, 'one');
  const fromNowhere = (command) =>
    box.run('sh', ['-c', `cd "$(mktemp -d)" && rmdir "$PWD" && ad ${command}`]);
  expect((await fromNowhere('ls')).stdout).toContain('one');
  for (const command of ['new two', 'run -- true'])
    expect((await fromNowhere(command)).stderr).toContain('has been deleted');
  expect(await fromNowhere('rm one')).toMatchObject({ exitCode: 0 });
  expect(await fromNowhere('undo')).toMatchObject({ exitCode: 0 });
  expect(existsSync(directory)).toBe(true);
});

test('a worktree moved by hand keeps its files and its branch', async () => {
  const box = await workplace();
  const moved = join(box.home, 'moved');
  await box.git('worktree', 'move', await shellTask(box, 'one'), moved);
  box.write(join(moved, 'draft'), '');
  await box.ad('rm', 'one');
  expect(await box.git('-C', moved, 'status', '-sb')).toBe('## feat/one\n?? draft');
});

test('a renamed branch outlives its task, whose name is then free', async () => {
  const box = await workplace();
  await box.commit(await shellTask(box, 'one'), { a: 'kept' }, 'feat: a');
  await box.git('branch', '-m', 'feat/one', 'mine');
  expect((await box.tryAd('new', 'one', '-d')).stderr).toContain('already a task');
  await box.ad('rm', 'one');
  expect(await box.git('show', 'mine:a')).toBe('kept');
  expect(existsSync(join(await shellTask(box, 'one'), 'a'))).toBe(false);
});

test('with its branch deleted, a worktree still guards its commits, and with both gone the task can go', async () => {
  const box = await workplace();
  const directory = await shellTask(box, 'one');
  await box.commit(directory, { a: '' }, 'feat: a');
  await box.git('-C', directory, 'switch', '-q', '--detach');
  await box.git('branch', '-D', 'feat/one');
  expect((await box.tryAd('rm', 'one')).stderr).toContain('feat: a');
  rmSync(directory, { recursive: true });
  await box.git('worktree', 'prune');
  await box.ad('rm', 'one');
  expect(await box.rows()).toEqual([]);
});

test('a doctored record cannot remove the primary checkout or the base', async () => {
  const box = await workplace();
  await shellTask(box, 'one');
  await box.git('switch', '-qc', 'elsewhere');
  const file = join(box.state, 'tasks', readdirSync(join(box.state, 'tasks'))[0]);
  box.write(file, JSON.stringify({ ...JSON.parse(box.read(file)), directory: box.repo, branch: 'main' }));
  await box.ad('rm', '--force', 'one');
  expect([box.read('README.md'), await box.git('show', 'main:README.md')]).toEqual(['app\n', 'app']);
});
