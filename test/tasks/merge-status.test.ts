import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { handBackTrouble } from '../../src/app/trouble.ts';
import { contextIn } from '../support/context.ts';
import { eventually, subjects, taskWith } from '../support/landing.ts';
import { shellTask, workplace } from '../support/setup.ts';
import { agentTask, standInOf } from '../support/stand-in.ts';
import { openTerminal } from '../support/terminal.ts';
import { withWorker } from '../support/worker.ts';

const mergeStatuses = async (box) =>
  Object.fromEntries((await box.rows('--git')).map((row) => [row.name, row]));
const stored = async (box, name) => [
  await box.git('count-objects'),
  readFileSync(join(box.repo, '.git/worktrees', name, 'index'), 'hex'),
];

async function tested(files) {
  const box = await workplace(files);
  box.settings('[test]\ncommand = "test ! -e broken || ! cat broken"\n');
  return box;
}

async function committed(box, name, files = { [name]: `${name}\n` }) {
  const directory = await shellTask(box, name);
  await box.commit(directory, files, `feat: add ${name}`);
  return directory;
}

/** The agent of a task called half, whose turn has failed after a commit. */
async function halfDone(box, files) {
  const agent = await agentTask(box, 'half');
  await agent.fire('UserPromptSubmit', { prompt: 'work' });
  await box.commit(box.worktree('half'), files, 'feat: half');
  await agent.fire('StopFailure', { error: 'overloaded' });
  return agent;
}

test('conflicts include uncommitted work, follow edits, and leave the repository as it was', async () => {
  const box = await workplace({ shared: 'old\n' });
  const a = await committed(box, 'a', { 'README.md': 'a\n' });
  const b = await shellTask(box, 'b');
  box.write(join(a, 'new file'), 'a\n');
  box.write(join(b, 'new file'), 'b\n');
  await box.commit(box.repo, { 'README.md': 'main\n' }, 'docs: edit');
  const before = await stored(box, 'a');
  const withBase = { with: 'main', files: ['README.md'] };
  expect(await mergeStatuses(box)).toMatchObject({
    a: { ahead: 1, behind: 1, dirty: true, conflicts: [withBase, { with: 'b', files: ['new file'] }] },
    b: { ahead: 0, ready: false, conflicts: [{ with: 'a', files: ['new file'] }] },
  });
  expect(await box.ad('ls', '--git')).toContain('will conflict if b lands first: new file');
  box.write(join(b, 'new file'), 'a\n');
  expect((await mergeStatuses(box)).a.conflicts).toEqual([withBase]);
  expect(await stored(box, 'a')).toEqual(before);
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);

  const terminal = await openTerminal(box, ['ad', 'pick', '--inline']);
  await expect.poll(terminal.screen).toMatch(/conflict .*with main dirty ↑1 ↓1/);
  await terminal.press('q');
  await expect.poll(terminal.screen).toContain('[exit 0]');
});

test('renames and clashes of file and folder conflict, and a broken task hides no other', async () => {
  const box = await workplace({ 'lib/one': 'one\n' });
  const a = await committed(box, 'a', { thing: 'file\n' });
  await box.git('-C', a, 'mv', 'lib', 'src');
  box.write(join(await shellTask(box, 'b'), 'thing/inside'), 'folder\n');
  await committed(box, 'c', { 'lib/two': 'two\n' });
  rmSync(await shellTask(box, 'gone'), { recursive: true });
  await box.git('update-ref', '-d', 'refs/heads/feat/gone');
  const rows = await mergeStatuses(box);
  expect(rows.a.conflicts).toEqual([
    { with: 'b', files: ['thing'] },
    { with: 'c', files: ['src/two'] },
  ]);
  expect(rows.gone).toMatchObject({ ahead: null, ready: false, conflicts: null });
});

test('--ready lands what has passed, the least conflicting first', async () => {
  const box = await tested();
  await committed(box, 'wide', { x: 'wide\n', y: 'wide\n' });
  for (const name of ['x', 'y', 'untested']) await committed(box, name);
  for (const name of ['wide', 'x', 'y']) await box.ad('test', name);
  await expect
    .poll(() => mergeStatuses(box))
    .toMatchObject({ x: { ready: true }, untested: { ready: false } });
  const { stdout, stderr, exitCode } = await box.tryAd('merge', '--ready', '--handback');
  expect(stdout).toMatch(/^x landed.*\ny landed.*$/);
  expect(stderr).toMatch(/wide conflicts with main[\s\S]*No agent is running[\s\S]*untested is not ready/);
  expect(exitCode).toBe(1);
});

test('--ready leaves what is parked or was cut short, until that has had another prompt', async () => {
  const box = await tested();
  const agent = await halfDone(box, { half: '' });
  await committed(box, 'aside');
  await box.ad('test', '--all');
  await box.ad('stop', 'half');
  await box.ad('park', 'aside', '--yes');
  const { stdout, stderr } = await box.tryAd('merge', '--ready');
  expect(stdout).not.toContain('landed');
  expect(stderr).toContain('half is not ready: its work was cut short.');
  expect(stderr).toContain('aside is not ready: it is parked.');
  expect(await box.ad('ls', '--git')).toMatch(/half .*cut short/);
  await box.ad('new', 'next', '--after', 'aside', '-p', 'work');
  expect(await box.row('next')).toMatchObject({ reason: 'after aside, which is parked' });

  rmSync(join(box.root, 'started-half'));
  await box.ad('resume', 'half');
  const again = await standInOf(box, 'half');
  for (const event of ['SessionStart', 'UserPromptSubmit', 'Stop'])
    await again.fire(event, { session_id: agent.id });
  await expect.poll(() => mergeStatuses(box)).toMatchObject({ half: { ready: true } });
});

test('concurrent merges wait their turn and all land', async () => {
  const box = await tested();
  const names = ['a', 'b', 'c'];
  for (const name of names) await committed(box, name);
  await Promise.all(names.map((name) => box.ad('merge', name)));
  expect(await box.git('ls-tree', '--name-only', 'main')).toBe('README.md\na\nb\nc');
  expect(await box.rows()).toEqual([]);
});

test('prune takes what has landed in any way, and nothing else', async () => {
  const box = await workplace();
  const onMain = (...args) => box.must('git', args, { env: { AD_LANDING: '1' } });
  await shellTask(box, 'fresh');
  const updated = await shellTask(box, 'updated');
  await committed(box, 'open');
  await committed(box, 'forward');
  await box.commit(await committed(box, 'squashed'), { more: 'more\n' }, 'feat: more');
  box.write(join(await committed(box, 'dirty'), 'note'), 'mine');
  const busy = await agentTask(box, 'busy');
  await box.commit(box.worktree('busy'), { busy: 'busy\n' }, 'feat: busy');
  await busy.fire('UserPromptSubmit', { prompt: 'Go on' });
  await onMain('merge', '--ff-only', 'feat/forward');
  await onMain('merge', '--no-edit', 'feat/dirty');
  await onMain('cherry-pick', 'feat/busy');
  await onMain('merge', '--squash', 'feat/squashed');
  await box.commit(box.repo, {}, 'feat: squash');
  await box.commit(box.repo, { more: 'moved on\n' }, 'feat: move on');
  await box.git('-C', updated, 'rebase', 'main');
  const old = { session_id: 'old', state: 'done', updated_at: '2020-01-01T00:00:00.000Z' };
  const files = [
    box.write(join(box.state, 'agents/old.json'), JSON.stringify(old)),
    box.write(join(box.state, 'history/old.jsonl'), ''),
  ];

  const names = (rows) => rows.map(({ name }) => name).sort();
  const plan = JSON.parse(await box.ad('prune', '--dry-run', '--json'));
  expect([names(plan.removed), names(plan.skipped), plan.sessions]).toEqual([
    ['forward', 'squashed'],
    ['busy', 'dirty'],
    ['old'],
  ]);
  expect([...files, box.worktree('forward')].every(existsSync)).toBe(true);
  await box.ad('prune');
  expect(names(await box.rows())).toEqual(['busy', 'dirty', 'fresh', 'open', 'updated']);
  expect(files.some(existsSync)).toBe(false);
});

test("diff shows all the task's changes and none of the base's, through the pager", async () => {
  const box = await workplace();
  const login = await committed(box, 'login');
  box.write(join(login, 'README.md'), 'edited\n');
  box.write(join(login, 'untracked'), 'secret\n');
  await box.commit(box.repo, { theirs: 'theirs\n' }, 'feat: theirs');
  const before = await stored(box, 'login');
  expect((await box.ad('diff', 'login')).match(/^[+-]\w+/gm)).toEqual([
    '-app',
    '+edited',
    '+login',
    '+secret',
  ]);
  expect(await stored(box, 'login')).toEqual(before);
  const terminal = await openTerminal(box, ['env', 'GIT_PAGER=sed s/^/paged:/', 'ad', 'diff', 'login']);
  await expect.poll(terminal.screen).toContain('paged:+secret');
});

test("--handback sends the failing output and the conflict to the task's agent", async () => {
  const box = await workplace();
  const heard = box.write(join(box.root, 'heard'), '');
  // It turns on bracketed paste, as agents do, so that it can be sent several lines.
  box.write(join(box.bin, 'listener'), `#!/bin/sh\nprintf '\\033[?2004hlistening\\n'\nexec cat >>${heard}\n`);
  box.settings(
    '[test]\ncommand = "! cat broken"\n[agents.listener]\ncommand = "listener"\nscreen.idle_prompt = "."\n',
  );
  await box.ad('new', 'login', '-d', '-a', 'listener');
  await expect.poll(() => box.row('login')).toMatchObject({ state: 'idle_prompt' });
  await box.commit(box.worktree('login'), { broken: 'the reason\n' }, 'feat: break it');
  expect(await box.tryAd('merge', 'login', '--handback')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Handed back'),
  });
  await expect.poll(() => box.read(heard)).toMatch(/The tests failed[\s\S]*the reason/);
  await box.commit(box.repo, { broken: 'otherwise\n' }, 'feat: clash');
  await box.tryAd('merge', 'login', '--handback');
  await expect.poll(() => box.read(heard)).toMatch(/conflicts with main in:\s+broken/);
});

test('a rebase that has stopped at a conflict is marked as one', async () => {
  const box = await workplace();
  const directory = await committed(box, 'a', { 'README.md': 'a\n' });
  await box.commit(box.repo, { 'README.md': 'main\n' }, 'docs: edit');
  await box.run('git', ['rebase', 'main'], { cwd: directory });
  expect((await mergeStatuses(box)).a).toMatchObject({
    rebasing: true,
    not_ready_because: 'a rebase is in progress',
  });
  expect(await box.ad('ls', '--git')).toContain('rebasing');
});

test('a fork is not ready before a turn of its own, nor is a task with unsent comments', async () => {
  const { box } = await withWorker('[test]\ncommand = "true"');
  await committed(box, 'source');
  await box.ad('new', 'spare', '--fork', 'source', '-a', 'worker', '-d');
  await box.ad('comment', 'source', 'source:1', 'Why?');
  await box.ad('wait', 'spare');
  await box.ad('test', '--all');
  expect(await mergeStatuses(box)).toMatchObject({
    source: { not_ready_because: 'it has comments that are not sent' },
    spare: { not_ready_because: 'it is a fork of source, and has had no turn of its own' },
  });
  await box.ad('send', 'spare', 'true');
  await eventually(() => mergeStatuses(box)).toMatchObject({ spare: { ready: true } });
});

test('a conflict is not handed back to an agent whose work was cut short', async () => {
  const box = await tested();
  await halfDone(box, { shared: 'half' });
  await box.commit(box.repo, { shared: 'theirs' }, 'feat: theirs');
  expect((await box.tryAd('sync', '--handback')).stderr).toMatch(/Could not hand half back.*cut short/);
  await expect(handBackTrouble(contextIn(box), { ref: 'half' })).rejects.toThrow('cut short');
});

test('work is cut short again when it is rewound to there, and an idle agent that crashes cuts nothing short', async () => {
  const box = await tested();
  const agent = await agentTask(box, 'job');
  const turn = async (file, end) => {
    await agent.fire('UserPromptSubmit', { prompt: 'work' });
    await box.commit(box.worktree('job'), { [file]: '' }, `feat: ${file}`);
    await agent.fire(end, { error: 'overloaded' });
    await box.tryAd('wait', 'job');
    await box.ad('test', 'job');
  };
  const reason = async () => (await mergeStatuses(box)).job.not_ready_because;
  await turn('half', 'StopFailure');
  await turn('rest', 'Stop');
  await box.ad('rewind', 'job');
  expect(await reason()).toBe('its work was cut short');
  await box.ad('rewind', 'job', '--undo');
  expect(await reason()).toBeNull();

  rmSync(join(box.root, 'started-job'));
  await box.ad('restart', 'job');
  const again = await standInOf(box, 'job');
  await again.fire('SessionStart', { session_id: agent.id });
  await box.tmux('send-keys', '-t', again.pane, '3', 'Enter');
  await eventually(() => box.row('job')).toMatchObject({ state: 'error', alive: false });
  expect(await reason()).toBeNull();
});

test('a child of work that was thrown away is not ready, and lands by name', async () => {
  const box = await tested();
  await committed(box, 'parent');
  await taskWith(box, 'child', { child: '' }, { base: 'parent' });
  await box.ad('rm', 'parent', '--force');
  await box.ad('test', 'child');
  expect((await box.tryAd('merge', '--ready')).stderr).toContain(
    'child is not ready: it was built on a task',
  );
  expect(await box.ad('merge', 'child')).toContain('landed');
});

test('a task with unsent comments is kept when it lands by itself, and says that it has landed', async () => {
  const box = await tested();
  await committed(box, 'job');
  await box.ad('comment', 'job', 'job:1', 'Why?');
  await box.commit(box.repo, { other: '' }, 'feat: other');
  await box.ad('merge', 'job', '--auto');
  await eventually(() => subjects(box)).toContain('feat: add job');
  await eventually(() => readdirSync(join(box.state, 'journal'))).toEqual([]);
  expect(JSON.parse(await box.ad('review', 'job', '--json')).comments).toHaveLength(1);
  expect(await box.ad('ls', '--git')).toMatch(/= +job +landed/);
  await box.commit(box.worktree('job'), { more: '' }, 'feat: more');
  expect(await box.ad('ls', '--git')).toMatch(/job +unreviewed/);
});
