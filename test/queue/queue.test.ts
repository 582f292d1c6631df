import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/host/programs.ts';
import { onGitHub } from '../support/github.ts';
import { eventually, land, subjects, taskWith } from '../support/landing.ts';
import { workplace } from '../support/setup.ts';
import { agentTask, installStandIn, standInOf } from '../support/stand-in.ts';
import { reply } from '../support/usage.ts';
import { committing, withWorker } from '../support/worker.ts';

const queue = (box, name, ...flags) => box.ad('new', name, '--queue', '-p', committing(name), ...flags);

test('tasks start oldest first as places free, with the environment that they were queued with, which no file holds', async () => {
  const { box, hold, release, started } = await withWorker('[queue]\nmax_running = 2');
  for (const name of ['a', 'b', 'c', 'd']) {
    hold(name);
    await box.must('ad', ['new', name, '--queue', '-p', 'true'], { env: { SECRET: `secret-${name}` } });
  }
  await eventually(started).toEqual(['a secret-a', 'b secret-b']);
  expect(await box.row('c')).toMatchObject({
    stage: 'queued',
    reason: 'waits for one of 2 places',
    after: [],
  });
  expect(await box.ad('status')).toBe('»2 +2');
  expect((await box.run('grep', ['-rlE', 'secret-[cd]', box.root, '--devices=skip'])).stdout).toBe('');
  expect(existsSync(box.worktree('c'))).toBe(false);
  for (const line of ['send c hello', 'diff c', 'test c', 'merge c', 'resume c', 'path c', 'park c'])
    expect((await box.tryAd(...line.split(' '))).stderr, line).toMatch(/c is queued[\s\S]*ad open c/);

  const waiting = box.tryAd('wait', 'c');
  await release('a');
  await eventually(started).toHaveLength(3);
  expect(await box.row('d')).toMatchObject({ stage: 'queued' });
  await box.ad('open', 'd');
  await eventually(started).toEqual(['a secret-a', 'b secret-b', 'c secret-c', 'd secret-d']);
  await release('c');
  expect(await waiting).toMatchObject({ exitCode: 0, stdout: 'c finished' });
  expect(await box.tmux('show-environment', '-gh')).not.toContain('AD_queue');
});

test('a task waits for all that it follows, starts from their work, and lands by itself', async () => {
  const { box, hold, release } = await withWorker('[test]\ncommand = "true"');
  hold('slow');
  for (const name of ['quick', 'slow']) await queue(box, name, '--auto');
  await box.ad(
    'new',
    'last',
    '--after',
    'quick',
    '--after',
    'slow',
    '--auto',
    '-p',
    `cat quick slow && ${committing('last')}`,
  );
  await eventually(() => box.row('last')).toMatchObject({ stage: 'queued', after: ['slow'] });
  await release('slow');
  await eventually(() => subjects(box, 'main')).toEqual([
    'feat: last',
    'feat: slow',
    'feat: quick',
    'chore: start',
  ]);
});

test('one whose forerunner is removed needs the user, once, until that comes back', async () => {
  const { box, started } = await withWorker('[notifications]\ncommand = \'echo "$AD_TITLE" >>"$HOME/told"\'');
  await taskWith(box, 'first', { first: '1' });
  await box.ad('new', 'second', '--after', 'first', '-p', 'true');
  await box.ad('rm', 'first', '--force');
  await eventually(() => box.row('second')).toMatchObject({
    group: 'WAITING',
    reason: expect.stringContaining('removed'),
  });
  await eventually(() => box.read(join(box.home, 'told'))).toBe('second cannot start\n');
  await box.ad('undo', 'first');
  expect(await box.row('second')).toMatchObject({ reason: 'after first' });
  await land(box, 'first');
  await eventually(started).toEqual(['second']);
});

test('a queued task is renamed, removed and brought back with its prompt, and the queue is restored after a reboot', async () => {
  const { box, started } = await withWorker('[queue]\nmax_review = 1');
  await taskWith(box, 'unread', { one: '' });
  await queue(box, 'old');
  expect((await box.tryAd('new', 'old', '-d')).stderr).toContain('already a task');
  await box.ad('rename', 'old', 'new');
  await box.ad('rm', 'new');
  expect(await box.ad('undo', '--list')).toContain('app/new');
  await box.ad('undo');
  expect(await box.row('new')).toMatchObject({ reason: '1 task to review first', branch: 'feat/new' });

  await box.tmux('kill-server');
  await expect
    .poll(() => box.run('tmux', ['-S', box.socket, 'ls']).then(({ stderr }) => stderr))
    .toMatch(/no server|No such/);
  await box.enterTmux();
  await box.ad('park', 'unread');
  await eventually(() => box.row('new')).toMatchObject({ reason: expect.stringContaining('ad restore') });
  expect((await box.tryAd('restore')).stderr).toContain('The queue goes on');
  await eventually(() => existsSync(box.worktree('new', 'old'))).toBe(true);
  expect(started()).toEqual(['new']);
});

test.each([
  ['git', 'branch --no-track', 'after'],
  ['git', 'worktree add', 'after'],
  ['tmux', 'new-window', 'before'],
  ['tmux', 'new-window', 'after'],
  ['tmux', 'source-file', 'after'],
])('killed with its watcher at %s %s, %s, the queue starts its task once', async (program, step, when) => {
  const { box, hold, release, started } = await withWorker('[test]\ncommand = "true"');
  // Only its screen shows its turn, so that must last until a watcher is there to see it.
  hold('one');
  const real = findProgram(program);
  const script = `#!/bin/sh
case "$*" in *'${step}'*)
  if ps -o args= -p $PPID | grep -q ' job '; then
    if mkdir "$HOME/killed" 2>/dev/null; then
      [ ${when} = before ] || ${real} "$@" >/dev/null
      kill -9 $PPID "$(cat ${box.state}/watcher.pid)"; exit 1
    fi
  fi
esac
exec ${real} "$@"
`;
  box.link(program, box.write(join(box.root, 'tripwire'), script));
  await queue(box, 'one', '--auto');
  await eventually(() => existsSync(join(box.home, 'killed'))).toBe(true);
  const stored = async () => box.record(JSON.parse(await box.ad('ls', '--json'))[0].session_id);
  await eventually(stored).toMatchObject({ state: 'running', reason: null });
  await release('one');
  await eventually(() => box.ad('ls').then(() => subjects(box, 'main'))).toEqual([
    'feat: one',
    'chore: start',
  ]);
  expect(started()).toEqual(['one']);
  expect(readdirSync(join(box.state, 'queue'))).toEqual([]);
});

test('one that cannot start says why, and keeps no other waiting', async () => {
  const { box, hold, release, started } = await withWorker('[queue]\nmax_running = 1');
  hold('first');
  for (const name of ['first', 'blocked', 'last']) await queue(box, name);
  await box.git('branch', 'feat/blocked');
  await release('first');
  await eventually(started).toEqual(['first', 'last']);
  expect(await box.row('blocked')).toMatchObject({
    state: 'error',
    reason: expect.stringContaining('already exists'),
  });
  await box.ad('rename', 'blocked', 'free');
  await eventually(started).toEqual(['first', 'last', 'free']);
});

test('a list from Windows is queued once, even after its tasks have gone', async () => {
  const { box } = await withWorker('[queue]\nmax_running = 0');
  const list =
    '\ufeff# To do\r\n\r\n- [ ] Add a form\r\n  with a button\r\n- [x] Done\r\n- [ ] Add a form\r\n';
  box.write('todo.md', list);
  const rows = JSON.parse(await box.ad('new', 'fix', '--from', 'todo.md', '--json'));
  expect(rows).toMatchObject([
    { branch: 'fix/add-form', title: 'Add a form with a button' },
    { name: 'add-form-2', stage: 'queued' },
  ]);
  await box.ad('rm', 'add-form');
  box.write('todo.md', `${list}- [ ] Mend the footer\r\n`);
  expect(await box.ad('new', '--from', './todo.md')).toBe('mend-footer is queued');
  expect((await box.tryAd('new', '--from', 'README.md')).stderr).toContain('README.md has no list');
});

test('queued from outside tmux, it has a server that outlives each task', async () => {
  const { box } = await withWorker('[test]\ncommand = "true"');
  await box.tmux('kill-server');
  await expect
    .poll(() => box.run('tmux', ['-S', box.socket, 'ls']).then(({ stderr }) => stderr))
    .toMatch(/no server|No such/);
  box.env.TMUX = box.env.TMUX_PANE = undefined;
  await queue(box, 'one', '--auto');
  await box.ad('new', 'two', '--after', 'one', '--auto', '-p', committing('two'));
  await eventually(() => subjects(box, 'main')).toHaveLength(3);
});

test("nothing starts while the day's budget is passed, or of an agent that is at its limit", async () => {
  const box = await workplace();
  box.settings('[budget]\nday_usd = 0.01');
  const agent = await agentTask(box, 'spender');
  const transcript_path = box.write(
    join(box.home, 'talk.jsonl'),
    reply(1).replace(/"timestamp":"[^"]*"/, `"timestamp":"${new Date().toISOString()}"`),
  );
  await agent.fire('UserPromptSubmit', { transcript_path });
  await box.ad('new', 'next', '--queue', '-a', 'claude');
  await eventually(() => box.row('next')).toMatchObject({ reason: "today's budget of $0.01 is spent" });

  const end = new Date(Date.now() + 2 * 3_600_000);
  const clock = end
    .toLocaleTimeString('en-US', { timeZone: 'UTC', hour: 'numeric', minute: '2-digit' })
    .replace(/\s/, '')
    .toLowerCase();
  await agent.fire('StopFailure', {
    last_assistant_message: `You've hit your 5-hour limit · resets ${clock} (UTC)`,
  });
  await expect
    .poll(() => box.row('spender'))
    .toMatchObject({ state: 'error', reason: expect.stringMatching(/^usage limit until \d\d:\d\d$/) });
  expect(Math.abs(Date.parse((await box.row('spender')).resumes_at) - end)).toBeLessThanOrEqual(60_000);
  box.settings('');
  await box.ad('new', 'other', '--queue', '-a', 'shell');
  await eventually(() => box.row('other')).toMatchObject({ stage: 'active' });
  expect(await box.row('next')).toMatchObject({
    reason: expect.stringContaining('claude is at its usage limit until'),
  });
  await agent.fire('UserPromptSubmit');
  await eventually(() => box.row('next')).toMatchObject({ stage: 'active' });
  expect(await box.row('spender')).toMatchObject({ resumes_at: null });
});

test("an issue's text is only a prompt, and its pull request closes it", async () => {
  const { box, github } = await onGitHub();
  installStandIn(box);
  github.issues[7] = { title: '/clear $(touch ran) saving', body: '--help\r\n!touch ran' };
  await box.ad('new', 'fix', '--issue', '#7', '-d', '-a', 'claude', '--no-skill');
  const agent = await standInOf(box, 'clear-touch-ran-saving');
  expect(agent.args.slice(-2)).toEqual([
    '--',
    expect.stringMatching(/^Resolve GitHub issue #7 [\s\S]*saving\n\n--help\n!touch ran$/),
  ]);
  await box.commit(agent.env.PWD, { save: '' }, 'fix: saving');
  await box.ad('pr', 'clear-touch-ran-saving');
  expect(github.pull().body).toBe('Closes #7');
  expect((await box.tryAd('new', '--issue', '8')).stderr).toContain('number of 8');
});

test('the tasks that agents make are bounded in depth and in number', async () => {
  const box = await workplace();
  box.settings('[queue]\nmax_running = 0');
  const by = ({ env }, ...args) =>
    box.run('ad', ['new', '-d', '-a', 'claude', ...args], { env, cwd: env.PWD });
  const lead = await agentTask(box, 'lead');
  await by(lead, 'part');
  const part = await standInOf(box, 'part');
  await by(part, 'piece');
  expect((await by(await standInOf(box, 'piece'), 'crumb')).stderr).toContain('may start no task');
  const list = (length) =>
    box.write(join(box.home, 'list.md'), Array.from({ length }, (_, at) => `- item ${at}\n`).join(''));
  expect((await by(part, '--from', list(29))).stderr).toContain('That is 2 so far, and this would add 29');
  expect(await by(lead, '--from', list(28))).toMatchObject({ exitCode: 0 });
  await box.ad('new', 'mine', '--queue', '-a', 'claude');
});

test('a fork has the commits and files of now or of a turn, and leaves its source as it was', async () => {
  const { box } = await withWorker('', { '.gitignore': 'out\n', gone: '' });
  await box.ad('new', 'source', '-d', '-p', `${committing('first')} && echo one >draft`);
  await box.ad('wait', 'source');
  await box.ad(
    'send',
    'source',
    '--wait',
    `${committing('second')}; echo two >draft; echo new >staged; git add staged; rm gone; : >out`,
  );
  await box.ad('wait', 'source');
  const picture = (name) =>
    box.must('sh', ['-c', 'git log --format=%s; ls; cat draft; git status --short; git fsck --no-dangling'], {
      cwd: box.worktree(name),
    });
  const before = await picture('source');
  expect((await box.tryAd('new', '--fork', 'source', '-d')).all).toMatch(
    /without its conversation[\s\S]*source-fork is on/,
  );
  await box.ad('new', 'earlier', '--fork', 'source', '--turn', '1', '-d');
  expect(await picture('source-fork')).toBe(before.replace('out\n', '').replace('A  staged', '?? staged'));
  expect(await picture('earlier')).toBe(
    'feat: first\nchore: start\nREADME.md\ndraft\nfirst\ngone\none\n?? draft',
  );
  expect(await picture('source')).toBe(before);
  expect(await box.row('earlier')).toMatchObject({ base: 'main', parent: null });
  expect((await box.tryAd('new', 'late', '--fork', 'source', '--turn', '9')).stderr).toContain(
    'only 2 turns',
  );
  expect(await box.row('late')).toBeUndefined();
});

test('one that follows a stacked task waits until that work is on the base', async () => {
  const { box } = await withWorker('[test]\ncommand = "true"');
  await taskWith(box, 'parent', { parent: 'x' });
  await taskWith(box, 'child', { child: 'x' }, { base: 'parent' });
  await box.ad('new', 'last', '--after', 'child', '--auto', '-p', `cat child && ${committing('last')}`);
  await land(box, 'child');
  await eventually(() => box.row('last')).toMatchObject({ stage: 'queued', after: ['parent'] });
  await land(box, 'parent');
  await eventually(() => subjects(box, 'main')).toContain('feat: last');
});

test('work that was cut off in its turn does not land when its agent is started again', async () => {
  const box = await workplace();
  installStandIn(box);
  const agent = await agentTask(box, 'half', '--auto');
  await agent.fire('UserPromptSubmit');
  await box.commit(box.worktree('half'), { half: 'x' }, 'feat: half');
  rmSync(join(box.root, 'started-half'));
  await box.ad('restart', 'half', '--fresh');
  await (await standInOf(box, 'half')).fire('SessionStart');
  await eventually(() => box.row('half')).toMatchObject({
    landing: { reason: expect.not.stringContaining('busy') },
  });
  expect((await box.row('half')).landing.reason).toBe('its work was cut short');
});

test('an agent that has only a screen lands nothing when it is stopped, interrupted or started again', async () => {
  const { box } = await withWorker('[test]\ncommand = "true"');
  box.write(
    join(box.bin, 'worker'),
    box.read(join(box.bin, 'worker')).replace('work()', 'trap : INT\nwork()'),
  );
  for (const name of ['a', 'b']) {
    await box.ad('new', name, '-d', '--auto', '-p', `${committing(name)}; sleep 500`);
    await eventually(() => subjects(box, `feat/${name}`)).toContain(`feat: ${name}`);
    await eventually(() => box.row(name)).toMatchObject({ state: 'running', reason: null });
  }
  await box.ad('stop', 'a');
  await box.ad('stop', 'b', '--turn');
  const stuck = { landing: { reason: 'its work was cut short' } };
  await eventually(() => box.rows('--all')).toMatchObject([stuck, stuck]);
  await box.ad('restart', 'a', '--fresh');
  await eventually(() => box.row('a')).toMatchObject({ state: 'idle_prompt', ...stuck });
  await box.ad('send', 'a', 'true');
  await eventually(() => subjects(box)).toEqual(['feat: a', 'chore: start']);
});

test('nothing starts without what it was to build on: a removed parent, or more work in a task that was kept', async () => {
  const { box, started } = await withWorker('[queue]\nmax_running = 0\n[test]\ncommand = "true"');
  await taskWith(box, 'gone', { gone: 'x' });
  await queue(box, 'child', '--base', 'gone');
  await box.ad('rm', 'gone', '--force');
  const kept = await taskWith(box, 'kept', { first: 'x' });
  await land(box, 'kept', { keep: true });
  await box.commit(kept, { second: 'x' }, 'feat: second');
  await box.ad('new', 'next', '--after', 'kept', '-p', 'true');
  box.settings(box.read(join(box.state, 'settings.toml')).replace('max_running = 0', ''));
  await eventually(() => box.row('child')).toMatchObject({
    state: 'error',
    reason: expect.stringContaining('removed without landing'),
  });
  expect(await box.row('next')).toMatchObject({ after: ['kept'] });
  await land(box, 'kept', { keep: true });
  await eventually(started).toEqual(['next']);
  expect(existsSync(box.worktree('next', 'second'))).toBe(true);
});

test('a queued prompt is given again to an agent that never took it, and is kept no longer than that', async () => {
  const box = await workplace();
  installStandIn(box);
  const prompt = `${'A long prompt. '.repeat(20)}The end.`;
  await box.ad('new', 'a', '--queue', '--no-skill', '-p', prompt);
  await standInOf(box, 'a');
  await eventually(() => readdirSync(join(box.state, 'queue'))).toEqual([]);
  await box.ad('stop', 'a');
  rmSync(join(box.root, 'started-a'));
  await box.ad('resume', 'a');
  const again = await standInOf(box, 'a');
  expect(again.args.at(-1)).toBe(prompt);
  await again.fire('UserPromptSubmit');
  await eventually(() => readdirSync(join(box.state, 'prompts'))).toEqual([]);
});
