import { expect, test } from 'vitest';
import { shellTask, workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';
import { attach } from '../support/terminal.ts';

const asJson =
  (box) =>
  async (...args) =>
    JSON.parse(await box.ad(...args, '--json'));

test('the commands that set a repository and a pane up print what they did', async () => {
  const box = await workplace({ '.ad.toml': '[test]\ncommand = "true"\n' });
  const json = asJson(box);
  const commands = [{ purpose: 'test', command: 'true', file: '.ad.toml' }];
  expect(await json('trust')).toEqual({ commands, accepted: commands });
  expect(await json('trust')).toEqual({ commands, accepted: [] });
  expect(await json('init')).toMatchObject({ repo: 'app' });
  expect(await json('tmux')).toMatchObject({ socket: box.socket, keys: [{ bound: true }, { bound: true }] });
  const { session_id } = await json('report', 'question');
  expect(await box.rows()).toMatchObject([{ session_id, state: 'question' }]);
});

test('the commands that find a task print where it is, what it changed and how it stands', async () => {
  const box = await workplace();
  const json = asJson(box);
  await attach(box);
  await box.commit(await shellTask(box, 'docs'), { 'a b.md': '1\n2\n' }, 'docs: add a page');
  expect(await json('diff', 'docs')).toEqual([{ path: 'a b.md', added: 2, removed: 0 }]);
  expect(await json('path', 'docs')).toMatchObject({ directory: box.worktree('docs') });
  const { pane } = await box.row('docs');
  expect(await json('open', 'docs')).toMatchObject({ name: 'docs', repo: 'app', socket: box.socket, pane });
  expect(await json('next')).toBe(null);
  expect(await json('send', 'docs', 'true')).toMatchObject({ name: 'docs', outcome: null });
  expect(await json('wait', 'docs')).toMatchObject([{ name: 'docs', outcome: 'finished' }]);
  await (await agentTask(box, 'login')).askFor('ls');
  expect(await json('next')).toMatchObject({ name: 'login' });
});

test.each([
  [['merge', 'nothing'], 'not_found'],
  [['path', 'nothing'], 'not_found'],
  [['ls', '--nope'], 'usage'],
])('%j fails with a code', async (args, code) => {
  const box = await workplace();
  const { stderr, failed } = await box.tryAd(...args, '--json');
  expect(failed).toBe(true);
  expect(JSON.parse(stderr.split('\n').at(-1)).error).toMatchObject({ code, fault: 'user' });
});
