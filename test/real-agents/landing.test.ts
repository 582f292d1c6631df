import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { signal } from '../../src/host/processes.ts';
import { addRemote } from '../gates/gits.ts';
import { eventually, subjects, taskWith } from '../support/landing.ts';
import { use } from './support/anthropic-model.ts';
import { answerByHand, configure, withClaude } from './support/claude.ts';
import { withGemini } from './support/gemini.ts';
import { withOpenCode } from './support/opencode.ts';

// The model does what "@@" tells it to, so a failure's own text has the cure.
const BROKEN = '@@run git rm -q broken && git commit -qm "fix: mend"\n';
const CLASH = '@@rebase';
const stuck = { landing: { reason: 'its work was cut short' } };

test('five tasks reach the origin after one command, though a teammate pushes and the watcher is killed', async () => {
  const { box, model } = await withClaude({
    '.ad.toml': '[test]\ncommand = "touch ~/began; until test -e ~/go; do sleep 0.1; done; ! cat broken"\n',
  });
  configure(box, 'settings.json', { permissions: { allow: ['Bash'] } });
  await box.ad('trust');
  const teammate = await addRemote(box);
  const start = (name, prompt) => box.ad('new', name, '-d', '--no-skill', '-p', prompt);
  await start('failing', '@@say done');
  await start('clashing', '@@say done');
  await start('parent', '@@run echo one >stack && git add . && git commit -qm "feat: parent"');
  await box.ad('wait', 'failing', 'clashing', 'parent');
  await box.commit(box.worktree('failing'), { failing: '', broken: BROKEN }, 'feat: failing');
  await box.commit(box.worktree('clashing'), { [CLASH]: 'ours' }, 'feat: clashing');
  await box.ad('stop', 'clashing');
  await taskWith(box, 'child', { stack: 'two' }, { base: 'parent' });
  await taskWith(box, 'sound', { sound: '' });
  await teammate({ [CLASH]: 'theirs' });

  await box.ad(
    'merge',
    '--auto',
    '--push',
    '--strategy',
    'squash',
    'failing',
    'clashing',
    'child',
    'parent',
    'sound',
  );
  await eventually(() => box.run('test', ['-e', join(box.home, 'began')])).toMatchObject({ exitCode: 0 });
  signal(box.watcherPid, 'SIGKILL');
  await teammate({ late: '' });
  box.write(join(box.home, 'go'), '');
  await eventually(async () => (await box.rows()).map(({ name, landing }) => [name, landing])).toEqual([]);

  const origin = (...args) => box.git('-C', join(box.root, 'remote.git'), ...args);
  expect((await origin('log', '--format=%s')).split('\n').sort()).toEqual([
    'chore: start',
    ...['child', 'clashing', 'failing', 'parent', 'sound', 'theirs', 'theirs'].map((name) => `feat: ${name}`),
  ]);
  expect(await origin('show', `main:${CLASH}`, 'main:stack')).toBe('ourstwo');
  expect(await origin('ls-tree', '--name-only', 'main')).not.toContain('broken');
  expect(await box.git('rev-parse', 'main')).toBe(await origin('rev-parse', 'main'));
  expect(model.heard()).toContain('The whole output is in');
});

describe('an automatic landing of Claude Code', () => {
  const commit = (name) => `echo >${name}; git add -A; git commit -qm "feat: ${name}"`;
  const WORK = `${commit('one')}; touch ~/began; until test -e ~/go; do sleep 0.1; done; ${commit('two')}`;
  const scripts = { behind: (command) => [[use('Bash', { command, run_in_background: true })]] };

  async function atWork(script) {
    const { box, model } = await withClaude({}, { scripts });
    configure(box, 'settings.json', { permissions: { allow: ['Bash'] } });
    await box.ad('new', 'one', '-d', '--no-skill', '--auto', '-p', `@@${script} ${WORK}`);
    await eventually(() => existsSync(join(box.home, 'began'))).toBe(true);
    return { box, model, release: () => box.write(join(box.home, 'go'), '') };
  }

  async function landsWhole(box) {
    await eventually(() => box.rows()).toEqual([]);
    expect((await subjects(box)).slice(0, 2)).toEqual(['feat: two', 'feat: one']);
  }

  test('waits for a command that a message has sent to the background', async () => {
    const { box, release } = await atWork('run');
    await box.ad('send', 'one', '@@say queued');
    await eventually(() => box.row('one')).toMatchObject({ reason: 'waiting for 1 background task' });
    expect((await box.tryAd('wait', 'one', '--timeout', '3')).exitCode).toBe(124);
    release();
    await landsWhole(box);
  });

  test('waits for a command that the agent began in the background', async () => {
    const { box, release } = await atWork('behind');
    await eventually(() => box.row('one')).toMatchObject({
      state: 'idle_prompt',
      landing: { step: 'waiting', reason: 'its agent has a command running in the background' },
    });
    release();
    await landsWhole(box);
  });

  test('is held once the agent has ended, and its command with it', async () => {
    const { box } = await atWork('behind');
    await box.ad('wait', 'one');
    await box.ad('stop', 'one');
    await eventually(() => box.row('one')).toMatchObject(stuck);
    expect(await subjects(box)).not.toContain('feat: one');
  });

  test('stays held by Esc, though a shell command is answered in a new conversation', async () => {
    const { box } = await atWork('run');
    const { session_id } = await box.row('one');
    await box.tmux('send-keys', '-t', box.record(session_id).tmux_pane_id, 'Escape');
    await eventually(() => box.row('one')).toMatchObject(stuck);
    await box.ad('send', 'one', '/clear');
    await eventually(async () => (await box.row('one')).session_id).not.toBe(session_id);
    const { tmux_pane_id: pane } = box.record((await box.row('one')).session_id);
    await box.tmux('send-keys', '-t', pane, '!');
    await eventually(() => box.screen(pane)).toMatch(/^!/m);
    await box.tmux('send-keys', '-t', pane, 'git status', 'Enter');
    await eventually(() => box.row('one')).toMatchObject({ ...stuck, reason: 'finished' });
    await box.ad('send', 'one', '@@say go on');
    await eventually(() => subjects(box)).toContain('feat: one');
  });

  test.each([
    ['ad', (box) => box.ad('stop', 'one', '--turn')],
    ['Ctrl-C', (box, pane) => box.tmux('send-keys', '-t', pane, 'C-c')],
    ['its own keys', (box, pane) => box.tmux('send-keys', '-t', pane, 'C-x', 'C-k', 'C-x', 'C-k')],
  ])('is held once a subagent is stopped by %s', async (_, stop) => {
    const { box } = await atWork('delegate');
    await eventually(() => box.row('one')).toMatchObject({ reason: 'waiting for 1 background task' });
    const { pane } = await box.row('one');
    await eventually(() => box.screen(pane)).toContain('Waiting for 1 background agent');
    await stop(box, pane);
    await eventually(() => box.row('one')).toMatchObject({ ...stuck, reason: 'interrupted' });
  });

  test('waits for a subagent that finishes', async () => {
    const { box, release } = await atWork('delegate');
    release();
    await landsWhole(box);
  });

  test.each(['C-o', 'C-s'])('keeps a task whose draft %s has put out of sight', async (key) => {
    const { box, release } = await atWork('run');
    const { pane } = await box.row('one');
    await box.tmux('send-keys', '-t', pane, 'unsent');
    await eventually(() => box.screen(pane)).toContain('unsent');
    await box.tmux('send-keys', '-t', pane, key);
    await eventually(() => box.screen(pane)).not.toContain('unsent');
    release();
    await eventually(() => box.row('one')).toMatchObject({ landing: null });
    expect(await subjects(box)).toContain('feat: two');
    await box.tmux('send-keys', '-t', pane, key);
    await eventually(() => box.screen(pane)).toContain('unsent');
  });

  test('follows a plan that is approved into a new conversation', async () => {
    const { box } = await withClaude({}, { mode: 'plan' });
    configure(box, 'settings.json', { showClearContextOnPlanAccept: true });
    await box.ad('new', 'one', '-d', '--no-skill', '--auto', '-p', '@@plan');
    await eventually(() => box.row('one')).toMatchObject({ state: 'plan' });
    await box.commit(box.worktree('one'), { one: '' }, 'feat: one');
    const { tmux_pane_id: pane } = box.record((await box.row('one')).session_id);
    await eventually(() => box.screen(pane)).toContain('1. Yes, clear context');
    await answerByHand(box, pane, '1');
    await eventually(() => subjects(box)).toContain('feat: one');
  });

  test('stays held by a stop, though a queued message is answered, until more is asked', async () => {
    const { box, release } = await atWork('run');
    await box.ad('send', 'one', '@@say queued');
    await box.ad('stop', 'one', '--turn');
    expect((await box.tryAd('wait', 'one', '--timeout', '60')).exitCode).toBe(4);
    expect(await box.row('one')).toMatchObject(stuck);
    expect(await box.ad('log', 'one')).toContain('interrupted');
    release();
    await box.ad('send', 'one', '@@say go on');
    await eventually(() => subjects(box)).toContain('feat: one');
  });
});

describe('a command that is interrupted by hand holds the landing', () => {
  async function interrupted(box, agent, ...keys) {
    await box.ad('new', 'one', '-d', '-a', agent, '--auto', '-p', '@@run seq 200; touch began; sleep 200');
    await eventually(() => box.row('one')).toMatchObject({ state: 'permission' });
    await box.ad('approve', 'one');
    await eventually(() => existsSync(box.worktree('one', 'began'))).toBe(true);
    const row = await box.row('one');
    for (const key of keys) {
      await box.tmux('send-keys', '-t', row.pane, key);
      if (keys.length > 1)
        await eventually(() => box.screen(row.pane)).toMatch(/again to interrupt|aborted|interrupted/);
    }
    await eventually(() => box.row('one')).toMatchObject({ ...stuck, reason: 'interrupted' });
    return row;
  }

  test('of Gemini CLI', async () => {
    const { box } = await withGemini();
    await interrupted(box, 'gemini', 'Escape');
    expect((await box.tryAd('wait', 'one')).exitCode).toBe(4);
  });

  test('of OpenCode, through a compaction', async () => {
    const { box } = await withOpenCode();
    const { pane, session_id } = await interrupted(box, 'opencode', 'Escape', 'Escape');
    await box.tmux('send-keys', '-t', pane, 'C-x', 'c');
    await eventually(() => box.record(session_id)).toMatchObject({ turns: 2, state: 'idle_prompt' });
    expect(await box.row('one')).toMatchObject(stuck);
  });
});
