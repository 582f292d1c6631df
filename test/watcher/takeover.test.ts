import { cpSync, existsSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isRunning, signal } from '../../src/host/processes.ts';
import { session } from '../support/board.ts';
import { workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';
import { watchersOf } from '../support/watchers.ts';

async function watched() {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  await expect.poll(() => box.record(agent.id)?.state).toBe('idle_prompt');
  return { box, agent, first: box.watcherPid, versionFile: join(box.state, 'watcher.version') };
}

test.each([
  ['an earlier release', ({ box, first, versionFile }) => box.write(versionFile, `${first} 0.1.9\n`)],
  ['0.1.0, which names no version', ({ versionFile }) => rmSync(versionFile)],
])('a watcher of %s gives way, and running agents get the new hook', async (_, pretend) => {
  const scene = await watched();
  const { box, agent, first } = scene;
  const hook = box.write(join(box.state, 'share/shell/hook.sh'), '# outdated');
  pretend(scene);
  await box.ad('ls');
  await expect.poll(() => isRunning(first)).toBe(false);
  await agent.askFor('ls');
  await expect.poll(() => box.record(agent.id).state).toBe('permission');
  await expect.poll(() => watchersOf(box)).toEqual([box.watcherPid]);
  expect(box.read(hook)).toContain('inbox');
});

test('a watcher of a later release stays', async () => {
  const { box, first, versionFile } = await watched();
  box.write(versionFile, `${first} 0.10.0\n`);
  await box.ad('ls');
  await box.ad('watch');
  expect(await watchersOf(box)).toEqual([first]);
});

test('a watcher that has stalled is succeeded, and does no harm when it comes round', async () => {
  const { box, agent, first } = await watched();
  onTestFinished(() => void signal(first, 'SIGKILL'));
  process.kill(first, 'SIGSTOP');
  await agent.askFor('ls');
  await expect.poll(async () => (await box.ad('status')) && box.record(agent.id).state).toBe('permission');
  process.kill(first, 'SIGCONT');
  await expect.poll(() => watchersOf(box)).toEqual([box.watcherPid]);
  expect(box.watcherPid).not.toBe(first);
  expect(box.record(agent.id).state).toBe('permission');
  expect([agent.env.AD_SOCKET, join(box.state, 'locks/watcher.lock')].map(existsSync)).toEqual([true, true]);
});

test("a mark from before a restart, whose id is now another program's, keeps no watcher from starting", async () => {
  const { box, agent, first } = await watched();
  process.kill(first, 'SIGKILL');
  await expect.poll(() => isRunning(first)).toBe(false);
  utimesSync(box.write(join(box.state, 'watcher.starting'), `${agent.pid}\n`), 1, 1);
  await agent.askFor('ls');
  await expect.poll(() => box.record(agent.id).state).toBe('permission');
});

/** Loaded into a watcher, kills it just before its nth change to the state folder. */
const KILLER = `
const fs = require('node:fs');
let left = Number(process.env.KILL_AT);
for (const name of ['renameSync', 'rmSync']) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (/agents|inbox|batch/.test(args[0]) && left-- === 0) process.kill(process.pid, 'SIGKILL');
    return real(...args);
  };
}`;

test('each event counts once, at whichever write the watcher is killed', async () => {
  const box = await workplace();
  const killer = box.write(join(box.root, 'killer.cjs'), KILLER);
  const claude = (session_id, hook_event_name, more) => ['claude', { session_id, hook_event_name, ...more }];
  const tmux_server = { socket: box.socket, pid: Number(box.env.TMUX.split(',')[1]), start_time: null };
  const place = { agent: 'claude', launch_id: 'launch', tmux_server, tmux_pane_id: '%9' };
  const launched = session('launch', 'running', { name: 'login', phase: 'starting', ...place });
  // The launch's record gives way to the agent's own. Its pane has gone, so that each watcher ends.
  const events = [
    claude('own', 'SessionStart'),
    claude('own', 'UserPromptSubmit', { prompt_id: '1', prompt: 'First' }),
    claude('own', 'Stop', { prompt_id: '1' }),
    claude('own', 'UserPromptSubmit', { prompt_id: '2', prompt: 'Second' }),
  ];
  const rows = async () => (await box.rows('--all')).map(({ since, ...row }) => row);
  for (const [index, [agent, payload]] of events.entries()) {
    const header = `agent=${agent}\npid=${process.pid}\ntmux=${box.env.TMUX}\npane=%9\nlaunch=launch\n`;
    const path = box.write(
      join(box.root, 'events', `${index}.event`),
      `${header}\n${JSON.stringify(payload)}`,
    );
    const time = Date.now() / 1000 - 600 + index * 10;
    utimesSync(path, time, time);
  }
  const outcomes = [];
  for (let killAt = 0, wasKilled = true; wasKilled; killAt++) {
    rmSync(box.state, { recursive: true, force: true });
    cpSync(join(box.root, 'events'), join(box.state, 'inbox'), { recursive: true, preserveTimestamps: true });
    box.write(join(box.state, 'agents/launch.json'), JSON.stringify(launched));
    const env = { NODE_OPTIONS: `--require ${killer}`, KILL_AT: String(killAt) };
    wasKilled = (await box.run('ad', ['watch'], { env, timeout: 20_000 })).signal === 'SIGKILL';
    // Keeps the reading command from starting a watcher, so that the next one can be waited for.
    box.write(join(box.state, 'watcher.starting'), `${process.pid}\n`);
    const read = await rows();
    await box.must('ad', ['watch'], { timeout: 20_000 });
    outcomes.push({ read, stored: await rows(), inbox: readdirSync(join(box.state, 'inbox')) });
  }
  const undisturbed = outcomes.at(-1);
  expect(outcomes.length).toBeGreaterThan(events.length);
  expect(undisturbed.stored).toMatchObject([
    { session_id: 'own', name: 'login', title: 'First', alive: false },
  ]);
  for (const outcome of outcomes) expect(outcome).toEqual({ ...undisturbed, read: undisturbed.stored });
});

test('a tmux server that is wired while the watcher is ending gets its segment', async () => {
  const box = await workplace();
  const real = await box.must('readlink', [join(box.bin, 'tmux')]);
  const [hold, held] = ['hold', 'held'].map((name) => join(box.root, name));
  // Of all that call tmux, only the watcher runs in /.
  const pause = `while [ "$PWD" = / ] && [ -e ${hold} ]; do : >${held}; sleep 0.02; done`;
  rmSync(join(box.bin, 'tmux'));
  writeFileSync(join(box.bin, 'tmux'), `#!/bin/sh\n${pause}\nexec ${real} "$@"\n`, { mode: 0o755 });
  const agent = await agentTask(box, 'login');
  signal(agent.pid, 'SIGKILL');
  await box.ad('tmux');
  await expect.poll(() => box.tmux('show', '-gqv', '@ad_status')).toContain('login error');
  await expect.poll(() => watchersOf(box)).toEqual([]);

  box.otherSockets.push(box.socket);
  box.socket = join(box.root, 'second');
  box.env.TMUX = undefined;
  await box.enterTmux();
  box.write(hold, '');
  await box.ad('watch', '--detach');
  await expect.poll(() => existsSync(held)).toBe(true);
  await box.ad('tmux');
  rmSync(hold);
  await expect.poll(() => box.tmux('show', '-gqv', '@ad_status')).toContain('login error');
});
