import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { attach, viewedWindow } from '../support/terminal.ts';
import { answerByHand, withClaude } from './support/claude.ts';

test('the main job, with the real Claude Code', async () => {
  const { box, model } = await withClaude({ '.ad.toml': '[test]\ncommand = "test -s login.js"\n' });
  await box.ad('tmux');
  await box.ad('trust');
  const terminal = await attach(box);
  const worktree = box.worktree('login');
  const commit = (cwd, message) => box.run('git', ['commit', '--allow-empty', '-am', message], { cwd });

  const prompt = `Add "login" #(id) $(id) 日本;\n@@run touch login.js`;
  const { session_id, pane } = JSON.parse(
    await box.ad('new', 'feature', 'login', '-d', '--json', '-p', prompt),
  );
  await expect.poll(terminal.statusLine).toMatch(/login blocked \d+s: Bash: touch login.js/);
  expect(model.heard()).toContain('Build a feature, test first');
  expect(model.heard()).toContain(JSON.stringify(prompt).slice(1, -1));
  expect(box.record(session_id)).toMatchObject({
    agent: 'claude',
    state: 'permission',
    status: 'blocked',
    branch: 'feat/login',
    directory: worktree,
    tmux_pane_id: pane,
    permission_mode: 'default',
  });

  await terminal.press('C-b', 'a');
  await expect.poll(terminal.screen).toMatch(/PERMISSION[\s\S]*login[\s\S]*Do you want to proceed\?/);
  await terminal.press('/', 'l', 'g', 'n', 'Enter');
  await expect.poll(() => viewedWindow(box)).toBe('login');
  await box.tmux('select-window', '-t', 'work:0');
  await box.ad('next');
  expect(await viewedWindow(box)).toBe('login');

  await terminal.press('C-b', 'a');
  await expect.poll(terminal.screen).toMatch(/PERMISSION[\s\S]*login[\s\S]*Do you want to proceed\?/);
  // The picker ignores an answer to a dialog that has only just been drawn.
  await sleep(900);
  await terminal.press('a');
  await expect
    .poll(() => box.row('login'))
    .toMatchObject({ state: 'idle_prompt', reason: 'finished', unread: false });
  await terminal.press('Escape');

  expect((await box.tryAd('rm', 'login')).stderr).toContain('uncommitted: ?? login.js');
  await box.git('-C', worktree, 'add', '.');
  expect((await commit(worktree, 'stuff')).exitCode).toBe(1);
  expect((await commit(worktree, 'feat: add login')).exitCode).toBe(0);
  expect((await box.tryAd('rm', 'login')).stderr).toContain('unmerged');
  await box.ad('init');
  expect((await commit(box.repo, 'feat: on main')).stderr).toContain('main-commit');

  expect(await box.tryAd('merge', 'login')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('tests failed'),
  });
  box.write(`${worktree}/login.js`, 'login()');
  await commit(worktree, 'fix: fill it in');
  await box.ad('merge', 'login');
  expect(box.read('login.js')).toBe('login()');
  expect(existsSync(worktree)).toBe(false);
  expect(await box.windows()).not.toContain('login');
  await expect.poll(terminal.statusLine).not.toContain('login');
});

test('a trust dialog, an approval and a rejection show, though no hook reports them', async () => {
  const { box } = await withClaude({}, { trusted: false });
  const { pane } = JSON.parse(
    await box.ad('new', 'one', '-d', '--json', '-p', '@@run touch a && tail -f /dev/null'),
  );
  await expect
    .poll(() => box.row('one'))
    .toMatchObject({ state: 'permission', reason: 'trust this folder?' });
  await answerByHand(box, pane, 'Down', 'Enter');
  await expect
    .poll(() => box.row('one'))
    .toMatchObject({ state: 'permission', reason: expect.stringContaining('touch a') });
  await answerByHand(box, pane, '1');
  await expect.poll(() => box.row('one')).toMatchObject({ state: 'running' });

  const second = JSON.parse(await box.ad('new', 'two', '-d', '--json', '-p', '@@run touch b'));
  await answerByHand(box, second.pane, 'Escape');
  await expect.poll(() => box.row('two')).toMatchObject({ state: 'idle_prompt', reason: 'interrupted' });
});

test('Claude Code works on when the state folder is deleted, and its task can be adopted again', async () => {
  const { box } = await withClaude();
  await box.ad('tmux');
  const { pane } = JSON.parse(
    await box.ad('new', 'login', '-d', '--json', '--no-skill', '-p', '@@say hello'),
  );
  await box.ad('wait', 'login');
  await box.must('mv', [box.state, `${box.state}.gone`]);
  const type = async (text) => {
    await box.tmux('send-keys', '-t', pane, '-l', text);
    await expect.poll(() => box.screen(pane)).toContain(text);
    await box.tmux('send-keys', '-t', pane, 'Enter');
  };
  await type('@@run touch made');
  await answerByHand(box, pane, '1');
  await expect.poll(() => existsSync(box.worktree('login', 'made'))).toBe(true);

  await box.ad('claim', box.worktree('login'));
  await type('@@run touch more');
  await expect.poll(() => box.row('login')).toMatchObject({ agent: 'claude', reason: 'Bash: touch more' });
});
