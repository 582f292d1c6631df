import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { signal } from '../../src/host/processes.ts';
import { eventually, subjects } from '../support/landing.ts';
import { shell, withCodex } from './support/codex.ts';
import { withOpenCode } from './support/opencode.ts';

const WORK = 'until test -e ../go; do sleep 0.1; done';

const AGENTS = {
  codex: {
    async open() {
      const { box } = await withCodex({}, { config: 'sandbox_mode = "danger-full-access"' });
      return box;
    },
    async leave(box, pane) {
      await box.tmux('send-keys', '-t', pane, 'Left');
      await eventually(() => box.screen(pane)).toContain('esc back');
      await box.tmux('send-keys', '-t', pane, 'n');
      await eventually(() => box.screen(pane)).toContain('focus Command Center');
      await box.tmux('send-keys', '-t', pane, 'C-x', 'a');
      await eventually(() => box.screen(pane)).toContain('esc back');
      await box.tmux('send-keys', '-t', pane, 'Escape');
      await eventually(() => box.screen(pane)).not.toContain('Command Center');
    },
  },
  opencode: {
    async open(bash = 'allow') {
      const { box } = await withOpenCode();
      box.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ permission: { bash, external_directory: 'allow' } });
      return box;
    },
    leave: (box, pane) => box.tmux('send-keys', '-t', pane, 'C-x', 'n'),
  },
};

/** A task with a commit, whose agent has answered in a second conversation while the first was busy. */
async function leftBusy(agent, box, prompt, state = 'running') {
  await box.ad('new', 'one', '-d', '-a', agent, '--no-skill', '-p', prompt);
  const record = async () => box.record((await box.row('one')).session_id);
  await eventually(record).toMatchObject({ state, phase: 'in_turn', pid: expect.any(Number) });
  const { tmux_pane_id: pane, pid } = await record();
  await box.commit(box.worktree('one'), { one: '' }, 'feat: one');
  await eventually(() => box.screen(pane)).toContain('@@');
  await AGENTS[agent].leave(box, pane);
  await eventually(() => box.screen(pane)).toMatch(/Ask anything|Ask Codex/);
  await box.tmux('send-keys', '-t', pane, 'a question');
  await eventually(() => box.screen(pane)).toContain('a question');
  await box.tmux('send-keys', '-t', pane, 'Enter');
  await eventually(() => box.ad('log', 'one')).toMatch(/turn +1/);
  return pid;
}

describe.each(Object.keys(AGENTS))('a conversation that %s leaves at work', (agent) => {
  test('keeps the task busy until it has finished', async () => {
    const box = await AGENTS[agent].open();
    await leftBusy(agent, box, `@@run ${WORK}`);
    expect(await box.row('one')).toMatchObject({ state: 'running' });
    expect((await box.tryAd('merge', 'one')).stderr).toContain('is busy');
    expect((await box.tryAd('send', 'one', 'hello')).stderr).toContain('another conversation');
    expect((await box.tryAd('wait', 'one', '--timeout', '1')).exitCode).toBe(124);
    await box.ad('merge', 'one', '--auto');
    expect((await box.row('one')).landing.reason).toBe('its agent is busy');
    await box.ad('merge', 'one', '--no-auto');

    box.write(join(box.worktree('one'), '../go'), '');
    expect(await box.ad('wait', 'one')).toContain('finished');
    expect(await box.ad('send', 'one', '--wait', 'hello')).toContain('finished');
    await box.ad('merge', 'one', '--auto');
    await eventually(() => subjects(box)).toContain('feat: one');
    await eventually(async () => (await box.row('one')).landing).toBeNull();
    expect(await box.row('one')).toMatchObject({ alive: true });
  });

  test('is cut short if the agent ends', async () => {
    const box = await AGENTS[agent].open();
    const pid = await leftBusy(agent, box, '@@hang');
    await box.ad('merge', 'one', '--auto');
    signal(pid, 'SIGTERM');
    await eventually(() => box.row('one')).toMatchObject({
      alive: false,
      landing: { reason: 'its work was cut short' },
    });
    expect((await box.tryAd('wait', 'one')).exitCode).not.toBe(0);
  });
});

test('a conversation that OpenCode leaves at a dialog shows it, until it is rejected there', async () => {
  const box = await AGENTS.opencode.open('ask');
  await leftBusy('opencode', box, '@@run touch asked', 'permission');
  expect(await box.row('one')).toMatchObject({ state: 'permission', reason: 'bash: touch asked' });
  expect((await box.tryAd('approve', 'one')).stderr).toContain('ad open one');

  await box.ad('merge', 'one', '--auto');
  const { pane } = await box.row('one');
  await box.tmux('send-keys', '-t', pane, 'C-x', 'l');
  await eventually(() => box.screen(pane)).toContain('Sessions');
  await box.tmux('send-keys', '-t', pane, 'Down', 'Enter');
  await eventually(() => box.screen(pane)).toContain('Allow once');
  // Long enough for the watcher to have seen that screen.
  await sleep(2500);
  await box.tmux('send-keys', '-t', pane, 'Escape');
  await eventually(() => box.row('one')).toMatchObject({
    state: 'idle_prompt',
    landing: { reason: 'its work was cut short' },
  });
});

test('the row tells of a failure in a conversation that was left', async () => {
  const scripts = { doomed: (command) => [shell(command), { status: 400 }] };
  const { box } = await withCodex({}, { config: 'sandbox_mode = "danger-full-access"', scripts });
  await leftBusy('codex', box, `@@doomed ${WORK}`);
  box.write(join(box.worktree('one'), '../go'), '');
  expect((await box.tryAd('wait', 'one')).exitCode).toBe(1);
  await eventually(() => box.row('one')).toMatchObject({ state: 'error', alive: true });
});

test("a question shows beside Codex's Command Center", async () => {
  const { box } = await withCodex();
  await box.ad('new', 'one', '-d', '-a', 'codex', '--no-skill', '-p', 'hello');
  await box.ad('wait', 'one');
  const { pane } = await box.row('one');
  const type = async (keys, shown) => {
    await box.tmux('send-keys', '-t', pane, keys);
    await eventually(() => box.screen(pane)).toContain(shown);
  };
  await type('Left', 'esc back');
  await type('Enter', 'focus Command Center');
  await type('/plan', '/plan');
  await type('Enter', 'Plan mode');
  await type('@@ask', '@@ask');
  await type('Enter', 'Question 1/1');
  await eventually(() => box.row('one')).toMatchObject({ state: 'question', reason: 'Which colour?' });
  await box.tmux('send-keys', '-t', pane, '1');
  await eventually(() => box.row('one')).toMatchObject({ state: 'idle_prompt', reason: 'finished' });
});
