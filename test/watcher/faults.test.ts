import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { childrenOf, isRunning, signal } from '../../src/host/processes.ts';
import { cannotMount, workplaceOnSmallDisk } from '../support/disk.ts';
import { ROOT } from '../support/sandbox.ts';
import { shellTask, workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';
import { watchersOf } from '../support/watchers.ts';

const segment = (box) => () => box.tmux('show', '-gv', '@ad_status');
const HOUR = 3_600_000;

describe.skipIf(cannotMount).each([
  ['full', 'The disk is full.'],
  ['read-only', 'read-only'],
])('while the state folder is %s', (name, complaint) => {
  test('agents go on, gates hold, the state stays right, and nothing is lost', async () => {
    const { box, faults } = await workplaceOnSmallDisk();
    const inRepo = (...args) => box.run('ad', args, { cwd: box.repo });
    box.ad = (...args) => box.must('ad', args, { cwd: box.repo });
    await box.ad('tmux');
    const [agent, other] = [await agentTask(box, 'login'), await agentTask(box, 'search')];
    box.write(box.worktree('search', 'notes.txt'), 'mine\n');
    await agent.fire('UserPromptSubmit', { prompt: 'Go' });
    await expect.poll(() => box.record(agent.id)?.state).toBe('running');
    await faults[name].begin();

    const large = await agent.fire('PostToolUse', { tool_response: 'x'.repeat(2 ** 20) });
    expect([large.exitCode, large.all]).toEqual([0, '']);
    const commit = { tool_name: 'Bash', tool_input: { command: 'git commit -m stuff' } };
    expect((await agent.fire('PreToolUse', commit)).stdout).toContain('"deny"');
    const byGit = await box.run('git', ['commit', '--allow-empty', '-m', 'stuff'], {
      cwd: box.worktree('login'),
    });
    expect(byGit.stderr).toContain('commit-lint');

    await box.tmux('kill-pane', '-t', agent.pane);
    await expect.poll(() => box.row('login')).toMatchObject({ state: 'done', alive: false });
    await expect.poll(segment(box)).not.toContain('»');
    await box.ad('open', 'search');
    for (const args of [
      ['new', 'third', '-d', '-a', 'shell'],
      ['rm', '--force', 'search'],
    ])
      expect(await inRepo(...args)).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining(complaint),
      });
    expect(await box.git('-C', box.repo, 'branch', '--list', 'feat/third')).toBe('');
    expect(box.read(box.worktree('search', 'notes.txt'))).toBe('mine\n');

    await faults[name].end();
    await other.askFor('ls');
    await expect.poll(() => box.record(other.id).state).toBe('permission');
    expect(box.record(agent.id).ended).toBe('hangup');
    expect(readdirSync(join(box.state, 'agents')).sort()).toEqual(
      [`${agent.id}.json`, `${other.id}.json`].sort(),
    );
    await box.ad('new', 'third', '-d', '-a', 'shell');
  });
});

test('a tmux server that dies ends only its own sessions, though the next has the same socket and pane ids', async () => {
  const box = await workplace();
  const lost = await agentTask(box, 'login');
  await lost.askFor('ls');
  await expect.poll(() => box.record(lost.id)?.target).toBeTruthy();
  const watcher = box.watcherPid;
  // So that it never sees the time in between.
  process.kill(watcher, 'SIGSTOP');
  const server = Number(box.env.TMUX.split(',')[1]);
  process.kill(server, 'SIGKILL');
  await expect.poll(() => isRunning(server)).toBe(false);
  box.env.TMUX = undefined;
  await box.enterTmux();
  await box.ad('tmux');
  const fresh = await agentTask(box, 'search');
  await fresh.fire('UserPromptSubmit', { prompt: 'Go' });
  process.kill(watcher, 'SIGCONT');
  expect(fresh.pane).toBe(lost.pane);
  await expect.poll(segment(box)).toMatch(/\?1 .*»1 .*login error: its tmux server is gone/);
  expect(await box.ad('restore')).toContain('login is back');
  expect(await box.row('search')).toMatchObject({ state: 'running', pane: fresh.pane });
});

/** Gives every later `ad` a clock that the test can move. */
function movableClock(box) {
  const file = box.write(join(box.root, 'clock'), '[0, 0]');
  Object.assign(box.env, { CLOCK: file, NODE_OPTIONS: `--require ${ROOT}/test/support/clock.cjs` });
  return async (by) => {
    box.write(`${file}.next`, JSON.stringify([Date.now(), by]));
    await box.must('mv', [`${file}.next`, file]);
  };
}

test.each([
  ['back 4 seconds', -4000],
  ['back an hour', -HOUR],
  ['forward a day', 24 * HOUR],
])('when the clock jumps %s, events count, waits age and the user is told once', async (_, by) => {
  const box = await workplace();
  const told = box.write(join(box.root, 'told'), '');
  box.settings(`[notifications]\ncommand = 'echo "$AD_TASK $AD_STATE" >>${told}'\n`);
  const [waiting, working] = [await agentTask(box, 'waiting'), await agentTask(box, 'working')];
  await waiting.askFor('ls');
  await expect.poll(() => box.read(told)).toBe('waiting permission\n');
  const jump = movableClock(box);
  // A watcher is given no NODE_OPTIONS by whoever starts it.
  const first = box.watcherPid;
  for (const pid of [...(await childrenOf(first)), first]) signal(pid, 'SIGKILL');
  await expect.poll(() => isRunning(first)).toBe(false);
  const watcher = box.run('ad', ['watch'], { env: { AGENT_DASHBOARD_DIR: box.state } });
  await expect.poll(() => box.watcherPid).toBe(watcher.pid);
  await working.fire('UserPromptSubmit', { prompt: 'Go' });
  await expect.poll(() => box.record(working.id).state).toBe('running');

  await jump(by);
  await working.fire('Stop');
  await expect.poll(() => box.record(working.id)).toMatchObject({ state: 'idle_prompt', reason: 'finished' });
  await expect.poll(() => box.read(told)).toBe('waiting permission\nworking idle_prompt\n');
  await expect.poll(segment(box)).toMatch(/waiting blocked [1-9]\d*[sd]/);
  await expect.poll(() => watchersOf(box)).toEqual([watcher.pid]);
});

test('events that waited while the clock was set back keep their order', async () => {
  const box = await workplace();
  for (const [hook_event_name, ahead] of [
    ['UserPromptSubmit', HOUR],
    ['Stop', 0],
  ]) {
    const payload = JSON.stringify({ session_id: 'one', hook_event_name });
    const path = box.write(
      join(box.state, 'inbox', `${ahead}.event`),
      `agent=claude\npid=${process.pid}\n\n${payload}`,
    );
    utimesSync(path, new Date(), new Date(Date.now() + ahead));
  }
  expect(await box.rows()).toMatchObject([{ state: 'idle_prompt', reason: 'finished' }]);
});

test('a clock that jumps forward breaks no lock', async () => {
  const box = await workplace();
  const [began, go] = [join(box.root, 'began'), join(box.root, 'go')];
  box.settings(`[test]\ncommand = "touch ${began}; until test -e ${go}; do sleep 0.1; done"\n`);
  for (const name of ['one', 'two'])
    await box.commit(await shellTask(box, name), { [name]: '' }, `feat: ${name}`);
  const first = box.tryAd('merge', 'one');
  await expect.poll(() => existsSync(began)).toBe(true);
  await movableClock(box)(HOUR);
  const second = box.tryAd('merge', 'two');
  let said = '';
  second.stderr.on('data', (text) => (said += text));
  await expect.poll(() => said).toContain('Waiting for another merge');
  box.write(go, '');
  for (const merge of [first, second]) expect((await merge).all).toContain('landed on main');
});
