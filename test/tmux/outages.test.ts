import { existsSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { childrenOf, isRunning, signal } from '../../src/host/processes.ts';
import { workplace } from '../support/setup.ts';
import { agentTask, standInOf } from '../support/stand-in.ts';
import { watchersOf } from '../support/watchers.ts';

const segment = (box) => () => box.tmux('show', '-gqv', '@ad_status');
const serverPid = (box) => Number(box.env.TMUX.split(',')[1]);

async function working(box, name) {
  const agent = await agentTask(box, name);
  await agent.fire('UserPromptSubmit', { prompt: 'Go' });
  await expect
    .poll(() => box.record(agent.id))
    .toMatchObject({ state: 'running', target: expect.any(String) });
  return agent;
}

async function killServer(box) {
  await box.tmux('kill-server');
  await expect.poll(() => isRunning(serverPid(box))).toBe(false);
  box.env.TMUX = undefined;
}

test('a frozen server holds up no other, and catches up when it thaws', async () => {
  const box = await workplace();
  await box.ad('tmux');
  const far = await working(box, 'far');
  const frozen = { socket: box.socket, pid: serverPid(box) };
  box.otherSockets.push(box.socket);
  box.socket = join(box.root, 'second');
  box.env.TMUX = undefined;
  await box.enterTmux();
  await box.ad('tmux');
  const near = await working(box, 'near');
  onTestFinished(() => void signal(frozen.pid, 'SIGCONT'));
  signal(frozen.pid, 'SIGSTOP');

  await near.askFor('ls');
  await expect.poll(segment(box)).toContain('near blocked');
  await expect.poll(() => existsSync(join(box.state, 'watcher.silent'))).toBe(true);
  const calls = box.write(join(box.root, 'calls'), '');
  const real = await box.must('readlink', [join(box.bin, 'tmux')]);
  box.write(join(box.root, 'spy/tmux'), `#!/bin/sh\necho "$*" >>${calls}\nexec ${real} "$@"\n`);
  await box.commit(box.worktree('near'), { near: '' }, 'feat: near');
  await near.fire('Stop');
  await box.must('ad', ['merge', 'near'], { env: { PATH: `${box.root}/spy:${box.env.PATH}` } });
  expect(box.read(calls)).toContain(box.socket);
  expect(box.read(calls)).not.toContain(frozen.socket);
  expect(await box.row('far')).toMatchObject({ state: 'running', alive: true });

  await far.fire('Stop');
  await box.must('kill', [String(far.pid)]);
  await expect.poll(segment(box)).not.toContain('»');
  signal(frozen.pid, 'SIGCONT');
  await expect
    .poll(() => box.must('tmux', ['-u', '-S', frozen.socket, 'show', '-gv', '@ad_status']))
    .not.toContain('»');
  await expect.poll(() => watchersOf(box)).toEqual([]);
});

test('with no watcher, a frozen server is given up on', async () => {
  const box = await workplace();
  await working(box, 'far');
  const pid = serverPid(box);
  onTestFinished(() => void signal(pid, 'SIGCONT'));
  signal(pid, 'SIGSTOP');
  const watcher = box.watcherPid;
  onTestFinished(() => void signal(watcher, 'SIGKILL'));
  signal(watcher, 'SIGSTOP');
  rmSync(join(box.state, 'watcher.pid'));
  box.env.TMUX = undefined;
  expect(await box.row('far')).toMatchObject({ state: 'running', alive: true });
});

test('a killed watcher is replaced, though no hook comes', async () => {
  const box = await workplace();
  await box.ad('tmux');
  const [first, second] = [await working(box, 'one'), await working(box, 'two')];
  for (const [agent, left] of [
    [first, /»1/],
    [second, /^$/],
  ]) {
    signal(box.watcherPid, 'SIGKILL');
    await box.tmux('kill-pane', '-t', agent.pane);
    await expect.poll(segment(box)).toMatch(left);
  }
  await expect.poll(() => watchersOf(box)).toEqual([]);
});

test('after a reboot, starting tmux is enough to be told what was cut off', async () => {
  const box = await workplace();
  await box.ad('tmux');
  await working(box, 'login');
  box.write(join(box.home, '.tmux.conf'), `run-shell -b '${box.state}/bin/ad tmux >/dev/null 2>&1'\n`);
  const { watcherPid } = box;
  const all = [watcherPid, ...(await childrenOf(watcherPid)), serverPid(box), ...(await box.paneProcesses())];
  for (const name of ['SIGSTOP', 'SIGKILL']) for (const pid of all) signal(pid, name);
  // No machine is back before the watcher's lease has run out.
  utimesSync(join(box.state, 'watcher.pid'), 0, 0);
  await expect.poll(() => box.tmux('list-sessions').catch(String)).toContain('no server running');
  Object.assign(box.env, { TMUX: undefined, TMUX_PANE: undefined });
  await box.enterTmux();
  await expect.poll(segment(box)).toContain('login error: its tmux server is gone (ad restore)');
});

test('a server whose socket was deleted is not taken for gone', async () => {
  const box = await workplace();
  await working(box, 'login');
  rmSync(box.socket);
  onTestFinished(async () => {
    signal(serverPid(box), 'SIGUSR1');
    await expect.poll(() => existsSync(box.socket)).toBe(true);
  });
  expect(await box.tryAd('restore')).toMatchObject({ stdout: '', stderr: 'No task was lost.' });
  expect(await box.row('login')).toMatchObject({ state: 'running', alive: true });
});

test('agents that take their leave as tmux dies are cut off, and come back in their order', async () => {
  const box = await workplace();
  const agents = [await working(box, 'c'), await working(box, 'a'), await working(box, 'b')];
  await box.tmux('move-window', '-s', agents[0].pane, '-t', 'work:10');
  await expect.poll(() => box.record(agents[0].id).target).toBe('work:10.0');
  await agents[2].askFor('ls');
  await agents[2].fire('SessionEnd', { reason: 'other' });
  await killServer(box);

  expect((await box.rows()).map(({ state }) => state)).toEqual(['error', 'error', 'error']);
  expect((await box.ad('ls')).match(/ad restore/g)).toHaveLength(3);
  await box.enterTmux();
  await box.ad('tmux');
  await expect.poll(segment(box)).toMatch(/\?3 .*ad restore/);
  await box.ad('restore');
  expect((await box.windows()).slice(1)).toEqual(['a', 'b', 'c']);
});

test.each([
  ['an idle shell', ['exec sh'], 1],
  ['a program', ['sleep 600'], 2],
])("a task's window that came back with %s in it is used, and closed", async (_, command, panes) => {
  const box = await workplace();
  await working(box, 'login');
  await working(box, 'search');
  await killServer(box);
  await box.enterTmux();
  const windowFor = (name, folder) => box.tmux('new-window', '-d', '-n', name, '-c', folder, ...command);
  for (const name of ['login', 'search']) await windowFor(name, box.worktree(name));
  await windowFor('login', box.repo);
  await box.ad('rm', 'search');
  rmSync(join(box.root, 'started-login'));
  await box.ad('restore');
  const { pane } = await standInOf(box, 'login');
  expect(await box.tmux('display', '-p', '-t', pane, '#{window_index} #{window_panes}')).toBe(`1 ${panes}`);
  await box.ad('rm', 'login');
  expect((await box.tmux('list-windows', '-F', '#{window_index}')).split('\n')).toEqual(['0', '3']);
});

test('when the state folder is deleted the status line clears, and tasks can be adopted again', async () => {
  const box = await workplace();
  await box.ad('tmux');
  const agent = await working(box, 'login');
  await agent.askFor('ls');
  await expect.poll(segment(box)).toContain('login blocked');
  await box.must('mv', [box.state, `${box.state}.gone`]);
  await expect.poll(() => box.tmux('list-panes', '-a', '-F', '#{@ad_status}#{@ad_icon}.')).toBe('.\n.');
  await expect.poll(() => watchersOf(box)).toEqual([]);
  expect(existsSync(box.state)).toBe(false);

  await box.ad('claim', box.worktree('login'));
  await agent.askFor('pwd');
  await expect.poll(segment(box)).toMatch(/login blocked \d+s: Bash: pwd/);
  await box.ad('rm', '--force', 'login');
  expect(await box.windows()).not.toContain('login');
});
