import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isRunning } from '../../src/host/processes.ts';
import { shellTask, workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';

async function project() {
  const box = await workplace({ '.gitignore': '.env\nbuild/\n' });
  return { box, task: await shellTask(box, 'login') };
}

test('rm stops the agent and removes window, worktree and branch', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  await box.ad('rm', 'login');
  expect(isRunning(agent.pid)).toBe(false);
  expect(await box.windows()).not.toContain('login');
  expect(existsSync(join(box.home, 'worktrees'))).toBe(false);
  expect(await box.git('branch', '--list', 'feat/*')).toBe('');
  expect(await box.rows()).toEqual([]);
});

test.each([
  ['an edit', (box, task) => box.write(`${task}/README.md`, 'x'), 'uncommitted:  M README.md'],
  [
    'an untracked file that git is set to hide',
    (box, task) =>
      box.git('config', 'status.showUntrackedFiles', 'no').then(() => box.write(`${task}/a b`, '')),
    'uncommitted: ?? a b',
  ],
  ['an unmerged commit', (box, task) => box.commit(task, { a: '' }, 'feat: a'), 'feat: a'],
  [
    'a detached commit',
    (box, task) =>
      box
        .git('-C', task, 'checkout', '-q', '--detach')
        .then(() => box.commit(task, { a: '' }, 'feat: adrift')),
    'feat: adrift',
  ],
  ['a repository inside it', (box, task) => box.initRepo({}, `${task}/inner`), 'inner/'],
])('rm refuses to lose %s', async (_, arrange, listed) => {
  const { box, task } = await project();
  await arrange(box, task);
  expect(await box.tryAd('rm', 'login')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(listed),
  });
  expect(existsSync(task)).toBe(true);
  expect(await box.row('login')).toMatchObject({ alive: true });
});

test('work that landed by squash is recognised after the base has moved on', async () => {
  const { box, task } = await project();
  await box.commit(task, { a: '1\n' }, 'feat: one');
  await box.commit(task, { a: '2\n' }, 'feat: two');
  await box.commit(box.repo, { a: '2\n' }, 'feat: both');
  await box.commit(box.repo, { a: '3\n' }, 'feat: later');
  expect((await box.tryAd('rm', 'login')).exitCode).toBe(0);
});

test('a forced removal can be undone, even after git gc', async () => {
  const { box, task } = await project();
  await box.commit(task, { committed: 'c' }, 'feat: a');
  box.write(`${task}/README.md`, 'staged');
  await box.git('-C', task, 'add', '.');
  const files = { 'README.md': 'unstaged', untracked: 'u', '.env': 'SECRET=1', 'build/out': 'o' };
  for (const [path, text] of Object.entries(files)) box.write(`${task}/${path}`, text);
  const picture = () =>
    Promise.all(
      [
        ['status', '-sb'],
        ['diff', '--cached'],
        ['rev-parse', 'HEAD'],
      ].map((args) => box.git('-C', task, ...args)),
    );
  const before = await picture();

  expect((await box.tryAd('rm', '--force', 'login')).stderr).toContain('kept for 30 days: .env, build/');
  expect(existsSync(task)).toBe(false);
  expect(await box.git('log', '--all', '-p')).not.toContain('SECRET');
  await box.git('gc', '-q', '--prune=now');
  expect(await box.ad('undo', '--list')).toContain('app/login');
  await box.ad('undo');
  expect(await picture()).toEqual(before);
  for (const [path, text] of Object.entries(files)) expect(box.read(`${task}/${path}`)).toBe(text);

  await box.ad('open', 'login');
  expect(await box.windows()).toContain('login');
});

test('a worktree deleted by hand still guards its commits', async () => {
  const { box, task } = await project();
  await box.commit(task, { a: 'a' }, 'feat: a');
  rmSync(task, { recursive: true });
  expect((await box.tryAd('rm', 'login')).stderr).toContain('unmerged');
  await box.ad('rm', '-f', 'login');
  await box.ad('undo', 'login');
  expect(box.read(`${task}/a`)).toBe('a');
});
