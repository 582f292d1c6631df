import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { merge } from '../../src/app/merge.ts';
import { remove } from '../../src/app/remove.ts';
import { resume } from '../../src/app/resume.ts';
import { send, stop } from '../../src/app/talk.ts';
import { wait } from '../../src/app/wait.ts';
import { Cancelled } from '../../src/errors.ts';
import { isRunning, signal } from '../../src/host/processes.ts';
import { contextIn, newTask } from '../support/context.ts';
import { cannotMount } from '../support/disk.ts';
import { workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';
import { openTerminal } from '../support/terminal.ts';

/** Says that it has begun, and ends when it is let go. */
const HELD = 'echo $$ >$HOME/began; until test -e $HOME/go; do sleep 0.05; done';

async function withTasks(settings, ...names) {
  const box = await workplace();
  box.settings(settings);
  for (const name of names) {
    const { directory } = await newTask(contextIn(box), { words: [name], agent: 'shell' });
    await box.commit(directory, { [name]: name }, `feat: add ${name}`);
  }
  await wait(contextIn(box), { refs: names });
  const began = () => expect.poll(() => existsSync(join(box.home, 'began'))).toBe(true);
  const letGo = () => box.write(join(box.home, 'go'), '');
  const landed = async () => (await box.git('log', '--format=%s', 'main')).split('\n').slice(0, -1);
  return { box, began, letGo, landed };
}

/** `ad` as a process of its own, which may be left suspended. */
function start(box, ...args) {
  const child = box.tryAd(...args);
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

test('a task that is being merged cannot be removed or restarted', async () => {
  const { box, began, letGo, landed } = await withTasks(`test.command = '${HELD}'`, 'a');
  const merging = merge(contextIn(box), { ref: 'a' });
  await began();
  const refusal = { code: 'locked', message: expect.stringContaining('"ad merge" is at work on a') };
  await Promise.all([
    expect(remove(contextIn(box), { ref: 'a', force: true })).rejects.toMatchObject(refusal),
    expect(resume(contextIn(box), { ref: 'a' })).rejects.toMatchObject(refusal),
  ]);
  letGo();
  expect(await merging).toMatchObject({ landed: true, removed: true });
  expect(await landed()).toEqual(['feat: add a']);
});

test('of two resumes at once, one starts the agent', async () => {
  const box = await workplace();
  await agentTask(box, 'x');
  await stop(contextIn(box), { ref: 'x' });
  const results = await Promise.allSettled([1, 2].map(() => resume(contextIn(box), { ref: 'x' })));
  expect(results.map(({ status, reason }) => reason?.code ?? status).sort()).toEqual(['alive', 'fulfilled']);
  expect((await box.windows()).filter((name) => name === 'x')).toHaveLength(1);
});

test.each([
  [['rm', '--force', 'a'], []],
  [['merge', 'a', 'b'], ['feat: add a']],
])('Ctrl-C in a teardown stops ad %j', async (args, commits) => {
  const { box, began, landed } = await withTasks(`worktrees.teardown = ['${HELD}']`, 'a', 'b');
  const command = start(box, ...args);
  await began();
  command.kill('SIGINT');
  expect(await command).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/Cancelled\.$/) });
  expect(['a', 'b'].map((name) => existsSync(box.worktree(name, name)))).toEqual([true, true]);
  expect(await landed()).toEqual(commits);
});

test.each(['stop', 'restart'])('Ctrl-C in ad %s leaves no program running unseen', async (verb) => {
  const { box, began } = await withTasks('', 'a');
  const stubborn = 'trap "touch $HOME/began" HUP; echo $$ >>$HOME/pids; while :; do sleep 0.05; done';
  await box.ad('run', '-d', '--name', 'job', 'sh', '-c', stubborn);
  const pids = () => box.read(join(box.home, 'pids'));
  await expect.poll(pids).toMatch(/\n$/);
  const first = Number(pids());
  const command = start(box, verb, 'job');
  await began();
  command.kill('SIGINT');
  await command;
  expect(isRunning(first)).toBe(false);
});

/** Holds git up just after it has changed that branch. */
function holdBranch(box, branch) {
  const script = `#!/bin/sh\n[ $1 = committed ] && grep -q refs/heads/${branch}$ || exit 0\n${HELD}\n`;
  box.write('.git/hooks/reference-transaction', script);
}

test('Ctrl-C once the worktree has gone lets ad rm finish', async () => {
  const { box, began, letGo } = await withTasks('', 'a');
  holdBranch(box, 'feat/a');
  const command = box.run('ad', ['rm', '--force', 'a'], { detached: true });
  await began();
  signal(-command.pid, 'SIGINT');
  letGo();
  expect(await command).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Removed a.') });
});

test('a merge that is killed as the base moves is in the log once', async () => {
  const { box, began, letGo } = await withTasks('', 'a');
  holdBranch(box, 'main');
  const command = start(box, 'merge', 'a');
  await began();
  command.kill('SIGKILL');
  await command;
  letGo();
  expect((await box.ad('log', 'a')).match(/ landed /g)).toHaveLength(1);
});

test('Ctrl-Z on a merge gives the shell its cursor, and fg overwrites nothing', async () => {
  const { box, began, letGo } = await withTasks(`test.command = '${HELD}'`, 'a');
  const terminal = await openTerminal(box, ['bash', '--norc']);
  await terminal.press('ad merge a', 'Enter');
  await began();
  await terminal.press('C-z');
  await expect.poll(terminal.screen).toContain('Stopped');
  await expect.poll(() => terminal.tmux('display', '-p', '#{cursor_flag}')).toBe('1');
  await terminal.press('echo mean$()while; fg', 'Enter');
  letGo();
  await expect.poll(terminal.screen).toMatch(/^meanwhile$[\s\S]*a landed on main/m);
});

test('a caller that gives up ends the tests, and nothing lands', async () => {
  const { box, began, landed } = await withTasks(`test.command = '${HELD}'`, 'a');
  const controller = new AbortController();
  const merging = merge(contextIn(box, { signal: controller.signal }), { ref: 'a' });
  await began();
  controller.abort();
  await expect(merging).rejects.toBeInstanceOf(Cancelled);
  expect(isRunning(Number(box.read(join(box.home, 'began'))))).toBe(false);
  expect(await landed()).toEqual([]);
});

test('a suspended merge keeps its lock, and both land once it goes on', async () => {
  const { box, began, letGo, landed } = await withTasks(`test.command = '${HELD}'`, 'a', 'b');
  const first = start(box, 'merge', 'a');
  await began();
  signal(first.pid, 'SIGSTOP');
  const context = contextIn(box);
  const second = merge(context, { ref: 'b' });
  await expect.poll(() => context.said).toContain('Waiting for another merge in app.');
  letGo();
  expect(context.steps).toEqual([]);
  signal(first.pid, 'SIGCONT');
  expect((await first).exitCode).toBe(0);
  await second;
  expect(await landed()).toEqual(['feat: add b', 'feat: add a']);
});

test.skipIf(cannotMount)(
  'a command in another PID namespace neither breaks a lock nor recovers its holder',
  async () => {
    const { box, began, letGo, landed } = await withTasks(`worktrees.teardown = ['${HELD}']`, 'a');
    const merging = start(box, 'merge', 'a');
    await began();
    const apart = ['--pid', '--fork', ...(process.getuid() ? ['--map-root-user'] : [])];
    const other = await box.run('unshare', [...apart, 'ad', 'rm', '--force', 'a']);
    expect(other.stderr).toMatch(/^ad: "ad merge" is at work on a/);
    letGo();
    expect([(await merging).exitCode, await landed()]).toEqual([0, ['feat: add a']]);
  },
);

test('the tests of a merge that is killed end, and its locks are free at once', async () => {
  const { box, began, letGo } = await withTasks(`test.command = '${HELD}'`, 'a');
  const merging = start(box, 'merge', 'a');
  await began();
  const tests = async () =>
    (await box.run('ps', ['-o', 'stat=', '-p', box.read(join(box.home, 'began')).trim()])).stdout;
  merging.kill('SIGKILL');
  await expect.poll(tests).toMatch(/^Z?$/);
  letGo();
  const context = contextIn(box);
  expect(await merge(context, { ref: 'a' })).toMatchObject({ landed: true });
  expect(context.said.join()).not.toContain('Waiting');
});

test("a task's name means its agent, not a server that runs in its worktree", async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'x');
  const id = await box.must('ad', ['run', '-d', '--name', 'server', '--', 'cat'], { cwd: box.worktree('x') });
  expect(await wait(contextIn(box), { refs: ['x', 'server'], timeout: 0 })).toMatchObject([
    { session_id: agent.id, outcome: 'finished' },
    { session_id: id, outcome: 'timed out' },
  ]);
  expect(await box.row('x')).toMatchObject({ session_id: agent.id });
  await stop(contextIn(box), { ref: 'x' });
  expect(isRunning(agent.pid)).toBe(false);
  await expect(send(contextIn(box), { ref: 'x', text: 'hello' })).rejects.toMatchObject({ code: 'ended' });
  expect(await send(contextIn(box), { ref: 'server', text: 'hello' })).toMatchObject({ state: 'running' });
});

test("removing a task leaves another task's agent that shares its window", async () => {
  const box = await workplace();
  const [guest, host] = [await agentTask(box, 'guest'), await agentTask(box, 'host')];
  await box.tmux('join-pane', '-s', guest.pane, '-t', host.pane);
  await remove(contextIn(box), { ref: 'host' });
  const panes = (await box.tmux('list-panes', '-a', '-F', '#{pane_id}')).split('\n');
  expect(panes).toEqual([box.env.TMUX_PANE, guest.pane]);
  expect(await box.row('guest')).toMatchObject({ alive: true });
});

test('a restart tells of a first prompt that never arrived', async () => {
  const box = await workplace();
  await agentTask(box, 'x', '-p', 'Add a form');
  expect((await box.tryAd('restart', 'x')).stderr).toContain('send that again: Add a form');
});

test('an agent with a question open is busy', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'x');
  await box.commit(box.worktree('x'), { x: 'x' }, 'feat: add x');
  const tool_input = { questions: [{ question: 'Which?' }] };
  await agent.fire('PermissionRequest', { tool_name: 'AskUserQuestion', tool_input });
  await expect(merge(contextIn(box), { ref: 'x' })).rejects.toMatchObject({ code: 'busy' });
});

test('at a terminal, rm asks before it stops an agent at work', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'x');
  await agent.fire('UserPromptSubmit', { prompt: 'work' });
  for (const [key, code] of [
    ['n', 1],
    ['y', 0],
  ]) {
    expect(isRunning(agent.pid)).toBe(true);
    const terminal = await openTerminal(box, ['sh', '-c', 'ad rm x']);
    await expect.poll(terminal.screen).toContain('is at work. Stop it');
    await terminal.press(key);
    await expect.poll(terminal.screen).toContain(`[exit ${code}]`);
  }
  expect(await box.rows()).toEqual([]);
});

test.each([
  [
    'test.command = "true"\nworktrees.setup = ["case $PWD in *_landing) false;; esac"]',
    'setup_failed',
    'machine',
  ],
  ['test.command = "false"', 'test', 'task'],
])('a failed merge says whose fault it is: %s', async (settings, code, fault) => {
  const { box } = await withTasks(settings, 'a');
  const { stdout, stderr, exitCode } = await box.tryAd('merge', 'a', '--handback', '--json');
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([1, [{ name: 'a', landed: false, error: { code } }]]);
  expect(JSON.parse(stderr.split('\n').at(-1))).toMatchObject({ error: { code, fault } });
  expect(stderr.includes('Nothing was handed back')).toBe(fault !== 'task');
});

test('two repositories of one name share a folder, and neither takes the worktrees of the other', async () => {
  const box = await workplace();
  const other = join(box.home, 'other', 'app');
  await box.initRepo({ other: 'other' }, other);
  box.settings('worktrees.dir = "~/worktrees"\ntest.command = "true"');
  const make = (directory, name) => newTask(contextIn(box, { directory }), { words: [name], agent: 'shell' });
  const results = await Promise.allSettled([box.repo, other].map((directory) => make(directory, 'deps')));
  expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  expect(existsSync(box.worktree('deps', 'README.md'))).toBe(true);

  for (const [directory, name] of [
    [box.repo, 'a'],
    [other, 'b'],
  ]) {
    await box.commit((await make(directory, name)).directory, { [name]: name }, `feat: add ${name}`);
    await wait(contextIn(box), { refs: [name] });
    await merge(contextIn(box), { ref: name });
  }
  expect(existsSync(box.worktree('_landing', 'a'))).toBe(true);
});

test('commits and ignored files are read as git reads them', async () => {
  const { box, landed } = await withTasks('', 'a');
  const excludes = box.write(join(box.home, 'excludes'), '*.swp\n');
  const config = `${box.read(join(box.home, '.gitconfig'))}[core]\nexcludesFile = ${excludes}\n`;
  box.env.GIT_CONFIG_GLOBAL = box.write(join(box.home, 'other.gitconfig'), config);
  await box.commit(box.worktree('a'), { 'a.swp': '', b: 'b' }, 'feat: sì ò no');
  await merge(contextIn(box), { ref: 'a', strategy: 'squash' });
  expect(await landed()).toEqual(['feat: add a']);
  expect(await box.git('log', '-1', '--format=%b')).toContain('* feat: sì ò no');
});

test("a change to a task's record keeps the fields that it does not know", async () => {
  const box = await workplace();
  const { id } = await newTask(contextIn(box), { words: ['a'], agent: 'shell' });
  const path = join(box.state, 'tasks', `${id}.json`);
  box.write(path, JSON.stringify({ ...JSON.parse(box.read(path)), tmux_socket: null, later: 1 }));
  await box.ad('restart', 'a');
  expect(JSON.parse(box.read(path))).toMatchObject({ tmux_socket: box.socket, later: 1 });
});
