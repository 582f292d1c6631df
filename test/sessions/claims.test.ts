import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workplace } from '../support/setup.ts';
import { agentTask, fireHook } from '../support/stand-in.ts';

/** An agent that the user started by hand, with the plugin installed. */
const byHand = (box, session_id, cwd, env = {}, hook_event_name = 'SessionStart') =>
  fireHook(box, { session_id, cwd, hook_event_name }, { CLAUDE_PID: String(process.pid), ...env });

test('a session started by hand claims its pane, and the task whose worktree it is in', async () => {
  const box = await workplace({ 'src/a': '' });
  await agentTask(box, 'login');
  await box.ad('stop', 'login');
  await byHand(box, 'mine', box.worktree('login', 'src'));
  expect(await box.rows()).toMatchObject([{ name: 'login', session_id: 'mine', pane: box.env.TMUX_PANE }]);
});

test('a conversation that is open in two panes does not end with the one that had it first', async () => {
  const box = await workplace();
  const first = await agentTask(box, 'login');
  await byHand(box, first.id, box.worktree('login'));
  await first.fire('SessionEnd');
  expect(await box.row('login')).toMatchObject({ alive: true, pane: box.env.TMUX_PANE });
  await byHand(box, first.id, box.worktree('login'), {}, 'SessionEnd');
  expect(await box.row('login')).toMatchObject({ alive: false });
});

test('with no state folder yet, a hook finds ad on PATH; outside tmux it claims no pane', async () => {
  const box = await workplace();
  await byHand(box, 'bare', box.repo, { TMUX: '', TMUX_PANE: '' });
  await expect
    .poll(() => box.record('bare'))
    .toMatchObject({ tmux_pane_id: null, branch: 'main', ended: null });
});

test('panes with the same id on two servers are told apart', async () => {
  const box = await workplace();
  const other = join(box.root, 'other');
  box.otherSockets.push(other);
  const TMUX = await box.must('tmux', ['-S', other, 'new-session', '-dP', '-F', '#{socket_path},#{pid},0']);
  await byHand(box, 'here', '/here');
  await byHand(box, 'there', '/there', { TMUX, CLAUDE_PID: String(process.ppid) });
  expect(await box.rows()).toMatchObject([{ pane: '%0' }, { pane: '%0' }]);
  await box.must('tmux', ['-S', other, 'kill-server']);
  await expect.poll(() => box.rows()).toMatchObject([{ session_id: 'here' }]);
});

test('ad claim adopts a worktree, holds it through /clear, and refuses one that is held', async () => {
  const box = await workplace();
  const worktree = join(box.home, 'Crash Fix');
  await box.git('worktree', 'add', '-q', '-b', 'fix/crash', worktree);
  await byHand(box, 'first', box.repo);
  expect((await box.tryAd('claim')).stderr).toContain('not the primary checkout');
  await box.ad('claim', worktree);
  await byHand(box, 'second', box.repo);
  expect(await box.rows()).toMatchObject([
    { name: 'crash-fix', kind: 'fix', branch: 'fix/crash', session_id: 'second' },
  ]);
  expect((await box.run('git', ['commit', '--allow-empty', '-m', 'stuff'], { cwd: worktree })).exitCode).toBe(
    1,
  );

  const TMUX_PANE = await box.tmux('new-window', '-dP', '-F', '#{pane_id}');
  expect((await box.run('ad', ['claim', worktree], { env: { TMUX_PANE } })).stderr).toContain(
    'is held by claude',
  );
});
