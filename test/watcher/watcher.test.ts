import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isRunning } from '../../src/host/processes.ts';
import { workplace } from '../support/setup.ts';
import { agentTask, fireHook } from '../support/stand-in.ts';

test('a hook claims the pane and writes an owner-only record with no conversation in it', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  await agent.fire('UserPromptSubmit', { prompt: `Add login ${'and more '.repeat(20)} PRIVATE` });
  await agent.fire('Stop', { last_assistant_message: 'PRIVATE' });
  await expect
    .poll(() => box.record(agent.id))
    .toMatchObject({
      schema_version: 1,
      state: 'idle_prompt',
      branch: 'feat/login',
      tmux_pane_id: agent.pane,
      target: 'work:1.0',
      unread: true,
    });
  expect((await box.run('grep', ['-r', 'PRIVATE', box.state])).stdout).toBe('');
  expect(
    [box.state, join(box.state, 'agents', `${agent.id}.json`)].map((path) => statSync(path).mode & 0o077),
  ).toEqual([0, 0]);
});

test('killing the watcher loses nothing, and the next hook starts another', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  await expect.poll(() => box.record(agent.id)?.state).toBe('idle_prompt');
  process.kill(box.watcherPid, 'SIGKILL');
  await expect.poll(() => isRunning(box.watcherPid)).toBe(false);
  await agent.askFor('ls');
  expect(await box.row('login')).toMatchObject({ state: 'permission', reason: 'Bash: ls' });
  await expect.poll(() => box.record(agent.id).state).toBe('permission');
});

test.each([
  ['a clean exit', (box, agent) => box.tmux('send-keys', '-t', agent.pane, '0', 'Enter'), 'done'],
  ['a failing exit', (box, agent) => box.tmux('send-keys', '-t', agent.pane, '3', 'Enter'), 'error'],
  ['kill -9', (_, agent) => process.kill(agent.pid, 'SIGKILL'), 'error'],
  ['a closed pane', (box, agent) => box.tmux('kill-pane', '-t', agent.pane), 'done'],
  ['a dead server', (box) => box.tmux('kill-server'), 'error'],
])('after %s the session has ended, and the watcher ends', async (_, end, state) => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  await expect.poll(() => box.record(agent.id)?.state).toBe('idle_prompt');
  const watcher = box.watcherPid;
  await end(box, agent);
  await expect.poll(() => box.row('login')).toMatchObject({ state, alive: false });
  await expect.poll(() => isRunning(watcher)).toBe(false);
});

test('an agent that is suspended goes on, however often', async () => {
  const box = await workplace();
  const script = `process.on('SIGCONT', () => console.log('went on'));
    process.stdin.on('data', () => process.exit(7));
    console.log('pid', process.pid)`;
  await box.ad('run', '-d', '--name', 'job', '--', 'node', '-e', script);
  const { pane } = await box.row('job');
  await expect.poll(() => box.screen(pane)).toMatch(/pid \d+/);
  const pid = Number(/pid (\d+)/.exec(await box.screen(pane))[1]);
  const ctrlZ = () => box.tmux('send-keys', '-t', pane, 'C-z');
  for (const [index, suspend] of [ctrlZ, ctrlZ, () => process.kill(pid, 'SIGSTOP'), ctrlZ].entries()) {
    await suspend();
    await expect.poll(async () => (await box.screen(pane)).match(/went on/g)?.length).toBe(index + 1);
  }
  await box.tmux('send-keys', '-t', pane, 'Enter');
  await expect.poll(() => box.row('job')).toMatchObject({ reason: 'exited with code 7' });
});

test('a newer conversation of the same process takes the pane; an agent that it starts does not', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  await agent.fire('SessionStart', { session_id: 'newer' });
  await fireHook(
    box,
    { session_id: 'child', hook_event_name: 'SessionStart' },
    { ...agent.env, CLAUDE_PID: String(process.pid) },
  );
  await expect.poll(() => box.record('child')).toMatchObject({ tmux_pane_id: null, ended: null });
  expect(box.record(agent.id).ended).toBe('replaced');
  expect(await box.rows()).toMatchObject([{ name: 'login', session_id: 'newer', pane: agent.pane }]);
});

test('bad payloads never fail the hook, and write nothing', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  const results = [
    await fireHook(box, 'not JSON', agent.env),
    await agent.fire('SessionStart', { session_id: '../../escape' }),
    await agent.fire('Novel', { session_id: 'novel' }),
    await agent.fire('PostToolUse', { session_id: 'huge', tool_response: 'x'.repeat(17 * 2 ** 20) }),
    await agent.fire('UserPromptSubmit', { prompt: 'x'.repeat(10 * 2 ** 20) }),
  ];
  expect(results.map(({ exitCode, all }) => [exitCode, all])).toEqual(results.map(() => [0, '']));
  await expect.poll(() => box.record(agent.id)?.state).toBe('running');
  expect(readdirSync(join(box.state, 'agents'))).toEqual([`${agent.id}.json`]);
  expect(existsSync(join(box.home, 'escape.json'))).toBe(false);
});

test("another program's record is listed, and a damaged one hides nothing", async () => {
  const box = await workplace();
  const record = {
    session_id: 'theirs',
    state: 'question',
    cwd: '/src/site',
    updated_at: '2026-01-01T00:00:00Z',
  };
  box.write(join(box.state, 'agents/theirs.json'), JSON.stringify(record));
  box.write(join(box.state, 'agents/torn.json'), '{"session_id": "to');
  box.write(join(box.state, 'tasks/odd.json'), '[]');
  const { exitCode, stdout, stderr } = await box.tryAd('ls', '--json');
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject([
    { name: 'site', state: 'question', directory: '/src/site', kind: null },
  ]);
  expect(stderr.split('\n')).toEqual([
    expect.stringContaining('odd.json'),
    expect.stringContaining('torn.json'),
  ]);
});

test('a quiet server is left to one client that the user does not see, which notices what no hook tells', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  const pollers = async () =>
    (await box.must('ps', ['-Aww', '-o', 'ppid=', '-o', 'args=']))
      .split('\n')
      .filter((line) => Number.parseInt(line, 10) === box.watcherPid)
      .join('\n');
  await expect.poll(pollers).toContain('run-shell -d 1');
  expect(await box.tmux('list-clients')).toBe('');
  await box.tmux('kill-pane', '-t', agent.pane);
  await expect.poll(() => box.record(agent.id).ended).toBe('hangup');
});
