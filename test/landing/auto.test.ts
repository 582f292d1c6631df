import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { log } from '../../src/app/log.ts';
import { signal } from '../../src/host/processes.ts';
import { contextIn } from '../support/context.ts';
import { eventually, subjects, taskWith } from '../support/landing.ts';
import { heard, installMender, menderTask } from '../support/mender.ts';
import { workplace } from '../support/setup.ts';
import { agentTask, show, standInOf } from '../support/stand-in.ts';

/** Its tests count their runs, wait while `~/hold` exists, and fail on a file `broken`. */
async function project(more = () => '') {
  const box = await workplace();
  const command = 'echo "run$MARK" >>~/runs; while test -e ~/hold; do sleep 0.1; done; ! cat broken';
  const notify = 'echo "$1" >>~/notices';
  box.settings(`test.command = '${command}'\nnotifications.command = '${notify}'\n${more(box)}`);
  const lines = (name) =>
    existsSync(join(box.home, name)) ? box.read(join(box.home, name)).trim().split('\n') : [];
  const hold = () => box.write(join(box.home, 'hold'), '');
  const release = () => box.must('rm', [join(box.home, 'hold')]);
  return { box, lines, hold, release };
}

const landingOf = async (box, name) => (await box.row(name))?.landing;
const names = async (box) => (await box.rows()).map(({ name }) => name);

test('tasks that wait together are tested together, and a bad one keeps out only itself', async () => {
  const { box, lines } = await project();
  for (const name of 'abcd') await taskWith(box, name, { [name]: '' });
  await box.ad('merge', '--auto', ...'abcd');
  await eventually(() => names(box)).toEqual([]);
  expect([lines('runs').length, lines('notices')]).toEqual([1, []]);

  for (const name of 'efgh') await taskWith(box, name, { [name === 'f' ? 'broken' : name]: '' });
  await box.ad('merge', '--auto', ...'efgh');
  await eventually(() => names(box)).toEqual(['f']);
  expect((await subjects(box)).join('').replaceAll('feat: ', '')).toBe('hgedcbachore: start');
  expect(await box.row('f')).toMatchObject({
    group: 'WAITING',
    tests: 'failed',
    landing: { step: 'stopped', attempts: 0 },
  });
  await eventually(() => lines('notices')).toEqual(['f cannot land']);
  expect(await box.ad('status')).toContain('f cannot land');
  const failures = (await log(contextIn(box), {})).filter(({ passed }) => passed === false);
  expect(failures.map(({ task }) => task)).toEqual(['f']);
});

test("it waits for the agent, runs with the asker's environment, and outlives the watcher and its job", async () => {
  const { box, lines, hold, release } = await project();
  const agent = await agentTask(box, 'a');
  await agent.fire('UserPromptSubmit');
  await box.commit(box.worktree('a'), { a: '' }, 'feat: a');
  hold();
  await box.must('ad', ['merge', '--auto', 'a'], { env: { MARK: ' with a secret' } });
  expect(await landingOf(box, 'a')).toEqual({ step: 'waiting', attempts: 0, reason: 'its agent is busy' });
  await agent.fire('Stop');
  await show(box, agent, 'idle-after-turn');
  await eventually(() => lines('runs')).toEqual(['run with a secret']);
  expect(await box.row('a')).toMatchObject({ tests: 'running', landing: { step: 'testing' } });
  expect(await box.run('grep', ['-rlF', '-D', 'skip', 'with a secret', box.state])).toMatchObject({
    stdout: '',
  });

  for (const pid of [box.watcherPid, ...(await box.jobs())]) signal(pid, 'SIGKILL');
  await eventually(() => lines('runs')).toEqual(['run with a secret', 'run with a secret']);
  await release();
  await eventually(() => names(box)).toEqual([]);
  expect([(await subjects(box))[0], lines('notices')]).toEqual(['feat: a', []]);
  await eventually(() => box.jobs()).toEqual([]);
  expect(await box.tmux('show-environment', '-gh')).toBe('');
  await box.ad('undo', 'a');
  expect(await landingOf(box, 'a')).toBe(null);
});

test('what is withdrawn during the tests stays, and what has changed is tested again', async () => {
  const { box, lines, hold, release } = await project();
  await taskWith(box, 'a', { a: '' });
  const b = await taskWith(box, 'b', { b: '' });
  hold();
  await box.ad('merge', '--auto', 'a', 'b');
  await eventually(() => lines('runs')).toHaveLength(1);
  await box.ad('merge', '--no-auto', 'a');
  await box.commit(b, { more: '' }, 'feat: more');
  await release();
  await eventually(() => names(box)).toEqual(['a']);
  expect([await subjects(box), lines('runs').length]).toEqual([['feat: more', 'feat: b', 'chore: start'], 2]);
});

test('failures go back to the agent, which is resumed for them, until the work lands', async () => {
  const mend = 'if test -e draft; then rm draft; else git rm broken; git commit -m "fix: mend"; fi';
  const { box, lines } = await project((box) => installMender(box, mend));
  const a = await menderTask(box, 'a');
  await box.commit(a, { a: '', broken: 'the reason\n' }, 'feat: a');
  box.write(join(a, 'draft'), '');
  await box.ad('stop', 'a');
  await box.ad('merge', '--auto', 'a');
  await eventually(() => names(box)).toEqual([]);
  expect(heard(box)).toMatch(/uncommitted work:\s+\?\? draft[\s\S]*the reason[\s\S]*whole output is in/);
  const steps = (await log(contextIn(box), {})).filter(({ type }) => /^(land|hand)/.test(type));
  expect(steps.map(({ step, type }) => step ?? type)).toEqual([
    'waiting',
    'handed_back',
    'testing',
    'handed_back',
    'testing',
    'landed',
  ]);
  expect(lines('notices')).toEqual([]);
});

test.each([
  ['the same failure on the same files is sent once', 'true', 1, 'has not mended'],
  [
    'the cap holds, though the agent asks again',
    'echo more >>broken; git commit -am "fix: try"; ad merge --auto',
    2,
    'after 2',
  ],
])('%s', async (_, script, attempts, reason) => {
  const { box } = await project((box) => `merge.attempts = 2\n${installMender(box, script)}`);
  await box.commit(await menderTask(box, 'a'), { broken: '' }, 'feat: a');
  await box.ad('merge', '--auto', 'a');
  await eventually(() => landingOf(box, 'a')).toEqual({
    step: 'stopped',
    attempts,
    reason: expect.stringContaining(reason),
  });
  expect(heard(box).match(/could not land/g)).toHaveLength(attempts);
});

test('a fault of the machine goes to the user, and no command runs that they have not accepted', async () => {
  const box = await workplace({
    '.ad.toml': '[test]\ncommand = "touch ~/ran"\n[worktrees]\nsetup = ["false"]\n',
  });
  box.settings(installMender(box, 'true'));
  await box.commit(await menderTask(box, 'a', '--no-setup'), { a: '' }, 'feat: a');
  expect(await box.tryAd('merge', '--auto', '-y', 'a')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('ad trust'),
  });
  await box.ad('trust');
  await box.commit(
    await taskWith(box, 'b'),
    { '.ad.toml': '[test]\ncommand = "touch ~/ran; true"\n' },
    'feat: b',
  );
  await box.ad('merge', '--auto', 'a', 'b');
  await eventually(() => landingOf(box, 'a')).toMatchObject({
    step: 'stopped',
    reason: expect.stringContaining('set-up'),
  });
  await eventually(() => landingOf(box, 'b')).toMatchObject({
    step: 'stopped',
    reason: expect.stringContaining('not accepted'),
  });
  expect([heard(box), existsSync(join(box.home, 'ran'))]).toEqual(['', false]);
});

test('after tmux has gone down it waits for ad restore, and goes on with that environment', async () => {
  const { box, lines } = await project();
  const agent = await agentTask(box, 'a');
  await agent.fire('UserPromptSubmit');
  await box.commit(box.worktree('a'), { a: '' }, 'feat: a');
  await box.ad('merge', '--auto', 'a');
  await box.tmux('kill-server');
  await eventually(() => box.row('a')).toMatchObject({ state: 'error', landing: { step: 'waiting' } });
  await box.must('rm', [join(box.root, 'started-a')]);
  await box.enterTmux();
  await box.must('ad', ['restore'], { env: { MARK: ' anew' } });
  const restored = await standInOf(box, 'a');
  await show(box, restored, 'idle-after-turn');
  await restored.fire('SessionStart');
  await eventually(() => names(box)).toEqual([]);
  expect(lines('runs')).toEqual(['run anew']);
});

test('tests run after a turn that has changed files, and for several tasks at once', async () => {
  const { box, lines, hold, release } = await project(() => 'test.on = ["merge", "turn"]');
  box.env.MARK = ' as launched';
  const agent = await agentTask(box, 'a');
  box.env.MARK = '';
  await agent.fire('UserPromptSubmit');
  box.write(box.worktree('a', 'broken'), '');
  hold();
  await agent.fire('Stop');
  await eventually(() => lines('runs')).toEqual(['run as launched']);
  expect((await box.rows('--git'))[0].tests).toBe('running');
  await agent.fire('UserPromptSubmit');
  await eventually(() => box.row('a')).toMatchObject({ tests: null });
  await release();
  await agent.fire('Stop');
  await eventually(() => box.row('a')).toMatchObject({ tests: 'failed' });

  await taskWith(box, 'b', { b: '' });
  hold();
  const both = box.tryAd('test', '--all', '--json');
  await eventually(async () => (await box.rows()).map(({ tests }) => tests)).toEqual(['running', 'running']);
  await release();
  const { stdout, exitCode } = await both;
  const passed = Object.fromEntries(JSON.parse(stdout).map(({ name, passed }) => [name, passed]));
  expect([exitCode, passed]).toEqual([1, { a: false, b: true }]);
});
