import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { shellTask, workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';

/** A trusted project with the task `login`, which has one commit. */
async function project(command = 'test ! -e broken', more = '') {
  const box = await workplace({ '.ad.toml': `[test]\ncommand = '${command}'\n${more}` });
  await box.ad('trust');
  const login = await shellTask(box, 'login');
  await box.commit(login, { 'login.js': 'login\n' }, 'feat: add login');
  return { box, login };
}

async function expectRefusal(box, message, name = 'login') {
  const before = await box.git('for-each-ref', 'refs/heads');
  expect(await box.tryAd('merge', name)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(message),
  });
  expect(await box.git('for-each-ref', 'refs/heads')).toBe(before);
  expect(existsSync(box.worktree(name))).toBe(true);
}

test('merge refuses while the tests fail, then lands and cleans up', async () => {
  const { box, login } = await project('! cat broken');
  await box.commit(login, { broken: 'the reason' }, 'feat: break it');
  await expectRefusal(box, /The tests failed[\s\S]*the reason/);

  await box.git('-C', login, 'reset', '-q', '--hard', 'HEAD~');
  box.write('README.md', 'an edit of my own');
  expect(await box.ad('merge', 'login')).toMatch(/^login landed on main as \w{7}$/);
  expect(box.read('login.js')).toBe('login\n');
  expect(await box.git('status', '-s')).toBe(' M README.md');
  expect(await box.git('branch', '--list', 'feat/*')).toBe('');
  expect(existsSync(login)).toBe(false);
  expect(await box.windows()).not.toContain('login');
  expect(await box.rows()).toEqual([]);
});

test('two tasks that pass alone and fail together do not both land', async () => {
  const { box } = await project('! { test -e login.js && test -e search.js; }');
  await box.commit(await shellTask(box, 'search'), { 'search.js': '' }, 'feat: add search');
  await box.commit(await shellTask(box, 'cart'), { 'cart.js': '' }, 'feat: add cart');
  expect((await box.tryAd('merge', 'login', 'search', 'cart')).exitCode).toBe(1);
  expect(await box.git('log', '--format=%s')).toBe('feat: add cart\nfeat: add login\nchore: start');
});

test.each([
  ['rebase', 'fix: trim\nfeat: add login\ndocs: move on'],
  ['squash', 'feat: add login\ndocs: move on\nchore: start'],
  ['merge', "Merge branch 'feat/login'\ndocs: move on\nchore: start"],
])('the %s strategy', async (strategy, log) => {
  const { box, login } = await project();
  await box.commit(login, { 'login.js': 'trimmed\n' }, 'fix: trim');
  await box.commit(box.repo, { 'docs.md': '' }, 'docs: move on');
  await box.ad('init');
  await box.ad('merge', 'login', '--strategy', strategy);
  expect(await box.git('log', '-3', '--first-parent', '--format=%s')).toBe(log);
  expect(box.read('login.js')).toBe('trimmed\n');
  expect(await box.rows()).toEqual([]);
});

test.each([
  ['uncommitted work', (box, login) => box.write(`${login}/new`, ''), /uncommitted work:\n +\?\? new/],
  ['a bad message', (box, login) => box.commit(login, { a: '' }, 'stuff'), /"stuff".*commit-lint/],
  [
    'a conflict',
    (box) => box.commit(box.repo, { 'login.js': 'other' }, 'feat: other'),
    /conflicts with main in:\n +login.js/,
  ],
  ['a file in the way', (box) => box.write('login.js', 'mine'), /main could not be moved/],
  ['an untrusted command', (box) => box.write('.ad.toml', '[test]\ncommand = "true"'), /ad trust/],
  [
    'another branch',
    (box, login) => box.git('-C', login, 'checkout', '-q', '--detach', 'main'),
    /not on feat\/login/,
  ],
  ['nothing to land', (box, login) => box.git('-C', login, 'reset', '--hard', 'main'), /nothing to land/],
  [
    "settings changed in the task's worktree",
    (box, login) => box.commit(login, { broken: '', '.ad.toml': '[gates]\ntest = false' }, 'chore: cheat'),
    /The tests failed/,
  ],
])('merge refuses %s', async (_, arrange, message) => {
  const { box, login } = await project();
  await arrange(box, login);
  await expectRefusal(box, message);
});

test('merge refuses tests that rewrite tracked files', async () => {
  const { box } = await project('echo more >>login.js');
  await expectRefusal(box, /files changed while they ran[\s\S]*login.js/);
});

test('a run during which the worktree changed is not logged as a failure', async () => {
  const { box } = await project('echo more >>login.js');
  expect((await box.tryAd('test', 'login')).stderr).toContain('files changed while they ran');
  expect(await box.ad('log', 'login')).not.toContain('tested');
});

test('merge refuses a busy agent', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  await box.commit(box.worktree('login'), { a: '' }, 'feat: a');
  await agent.fire('UserPromptSubmit');
  await expectRefusal(box, /busy/);
  await agent.fire('Stop');
  expect(await box.tryAd('merge', 'login')).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('No test command'),
  });
});

test('a tree is tested once, and a dry run lands nothing', async () => {
  const { box } = await project('echo run >>"$HOME/runs"');
  expect(await box.ad('merge', 'login', '--dry-run')).toContain('would land');
  expect(existsSync(`${box.repo}/login.js`)).toBe(false);
  await box.ad('merge', 'login', '--keep');
  expect(box.read(`${box.home}/runs`)).toBe('run\n');
  await box.ad('rm', 'login');
});

test('if the base moves during the tests, they run again on top of it', async () => {
  const moveOnce =
    'test -e moved || (cd ~/app && touch moved && git add moved && git commit -qm "chore: move")';
  const { box } = await project(moveOnce);
  expect((await box.tryAd('merge', 'login')).stderr).toContain('moved during the tests');
  expect(await box.git('log', '-2', '--format=%s')).toBe('feat: add login\nchore: move');
});

test('a task lands on its recorded base when the primary checkout is elsewhere', async () => {
  const { box } = await project();
  await box.git('switch', '-qc', 'side');
  await box.ad('merge', 'login');
  expect(await box.git('log', '-1', '--format=%s', 'main')).toBe('feat: add login');
  expect(await box.git('status', '-sb')).toBe('## side');
});

test('merge finishes when run inside the window that it closes', async () => {
  const { box, login } = await project();
  await box.tmux('send-keys', '-t', (await box.row('login')).pane, 'ad merge', 'Enter');
  await expect.poll(() => box.windows()).not.toContain('login');
  expect([existsSync(login), box.read('login.js'), await box.rows()]).toEqual([false, 'login\n', []]);
});
