import { appendFileSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isRunning } from '../../src/host/processes.ts';
import { ACCEPTED, commit, onBothGits, refusedBy } from '../gates/gits.ts';
import { ROOT } from '../support/sandbox.ts';
import { emptySandbox, shellTask, workplace } from '../support/setup.ts';
import { filesUnder, tmuxSettings } from '../support/snapshots.ts';
import { agentTask, installStandIn } from '../support/stand-in.ts';

const VETO = '#!/bin/sh\n! grep -q veto "$1"\n';
const uninstall = (box) => box.must('ad', ['uninstall', '--yes'], { cwd: box.home });
const gitSettings = (box) =>
  filesUnder(join(box.repo, '.git'), /^(objects|refs|logs|worktrees|index|[A-Z_]+)$/);

const HOOKS = {
  'no hooks folder': (box) => rmSync(join(box.repo, '.git/hooks'), { recursive: true }),
  'plain hooks': (box) => ['commit-msg', 'helper.sh'].map((name) => box.write(`.git/hooks/${name}`, VETO)),
  husky: (box) => box.must('node', [join(ROOT, 'node_modules/husky/bin.js')]),
  'core.hooksPath on a last line with no newline': (box) =>
    appendFileSync(join(box.repo, '.git/config'), '\thooksPath = ~/hooks'),
};

onBothGits((repository) => {
  test.for(Object.keys(HOOKS))('with %s, the git folder comes back byte for byte', async (name, context) => {
    const box = await repository(context);
    await HOOKS[name](box);
    const before = gitSettings(box);
    await box.ad('init');
    expect(await commit(box, box.repo, 'feat: one')).toMatchObject(refusedBy('main-commit'));
    await uninstall(box);
    expect(gitSettings(box)).toEqual(before);
    expect(await commit(box, box.repo, 'anything')).toMatchObject({ ...ACCEPTED, stderr: '' });
  });
});

test('lines added to a shim go on running, with the hook that it had moved aside', async () => {
  const box = await workplace();
  const hook = box.write('.git/hooks/commit-msg', VETO);
  await box.ad('init');
  appendFileSync(hook, '! grep -q added "$1"\n');
  await uninstall(box);
  for (const message of ['veto', 'added']) expect((await commit(box, box.repo, message)).failed).toBe(true);
  expect(await commit(box, box.repo, 'anything')).toMatchObject({ ...ACCEPTED, stderr: '' });
});

test('a shim that lefthook renamed gives way to the hook that lefthook would have renamed', async () => {
  const box = await workplace({ 'lefthook.yml': 'commit-msg:\n  commands:\n    pass:\n      run: "true"\n' });
  box.write('.git/hooks/commit-msg', VETO);
  await box.ad('init');
  await box.must(join(ROOT, 'node_modules/.bin/lefthook'), ['install']);
  const theirs = box.read('.git/hooks/commit-msg');
  await uninstall(box);
  expect(['commit-msg', 'commit-msg.old'].map((name) => box.read(`.git/hooks/${name}`))).toEqual([
    theirs,
    VETO,
  ]);
  expect(existsSync(join(box.repo, '.git/hooks.before-ad'))).toBe(false);
});

test("a hook that another tool wrote among ours is kept, and the user's later settings too", async () => {
  const box = await workplace();
  await box.git('config', 'core.hooksPath', 'theirs');
  await box.ad('init');
  box.write('.git/ad/hooks/commit-msg', VETO);
  await box.git('config', 'pull.rebase', 'true');
  expect((await box.tryAd('uninstall', '--yes')).stderr).toMatch(/keeps git from running.*commit-msg/);
  expect(box.read('.git/hooks/commit-msg')).toBe(VETO);
  expect(await box.git('config', '--get-regexp', 'hookspath|pull|include')).toBe(
    'core.hookspath theirs\npull.rebase true',
  );
});

const withoutKeptWork = (files) =>
  Object.entries(files).filter(([path]) => !/^ad($|\/removed|\/checkpoints)/.test(path));

test("with no list of repositories, a removed task names one, and Codex's link and exclude line go", async () => {
  const box = await workplace();
  installStandIn(box, 'codex');
  const settings = () => withoutKeptWork(gitSettings(box));
  const before = settings();
  await shellTask(box, 'old');
  await box.ad('rm', 'old');
  rmSync(join(box.state, 'originals'), { recursive: true });
  await uninstall(box);
  expect(settings()).toEqual(before);

  await box.ad('new', 'login', '-d', '-a', 'codex');
  expect(existsSync(box.worktree('login', '.agents/skills/agent-dashboard'))).toBe(true);
  await uninstall(box);
  expect(settings()).toEqual(before);
  expect(existsSync(box.worktree('login', '.agents'))).toBe(false);
  await box.ad('undo', 'old');
  expect((await box.rows()).map(({ name }) => name).sort()).toEqual(['login', 'old']);
});

test("every wired server is as it was, with the user's later changes", async () => {
  const box = await workplace();
  const other = join(box.root, 'other');
  box.otherSockets.push(other);
  await box.must('tmux', ['-S', other, 'new-session', '-d']);
  await box.tmux('set', '-g', 'status-right', 'a #{b} "c"\\;', ';', 'bind', 'A', 'clock-mode');
  await box.tmux('set-hook', '-g', 'client-attached', 'display hello');
  box.settings('[tmux.keys]\npick = "#"\n');
  await box.tmux('unbind', '#');
  const before = [await tmuxSettings(box), await tmuxSettings(box, other)];
  await box.ad('tmux');
  await box.must('ad', ['tmux'], { env: { TMUX: `${other},1,0` } });
  // A server that release 0.1.0 wired has no note of its length.
  await box.must('tmux', ['-S', other, 'set', '-gu', '@ad_length_before']);
  await uninstall(box);
  expect([await tmuxSettings(box), await tmuxSettings(box, other)]).toEqual(before);

  await box.ad('tmux');
  await box.tmux('set', '-ga', 'status-right', ' more', ';', 'set', '-g', 'status-right-length', '200');
  await uninstall(box);
  expect(await box.tmux('show', '-gv', 'status-right', ';', 'show', '-gv', 'status-right-length')).toBe(
    'a #{b} "c"; more\n200',
  );
});

test('a live agent brings nothing back, its task stays, and the next ad new starts afresh', async () => {
  const box = await workplace();
  const everything = async () => [withoutKeptWork(gitSettings(box)), await tmuxSettings(box)];
  const before = await everything();
  await box.ad('tmux');
  const agent = await agentTask(box, 'login');
  await agent.fire('UserPromptSubmit');
  await expect.poll(() => box.tmux('show', '-w', '-t', agent.pane)).toContain('@ad_icon');
  const watcher = box.watcherPid;
  await uninstall(box);
  await expect.poll(() => isRunning(watcher)).toBe(false);

  const command = 'git commit -m "feat: one"';
  expect(await agent.fire('PreToolUse', { tool_name: 'Bash', tool_input: { command } })).toMatchObject({
    exitCode: 0,
    all: '',
  });
  expect(await box.row('login')).toMatchObject({ state: 'running' });
  await box.must('ad', ['watch'], { timeout: 10_000 });
  expect(box.watcherPid).toBeNaN();
  expect(await everything()).toEqual(before);
  expect(await box.tmux('show', '-w', '-t', agent.pane, ';', 'show', '-p', '-t', agent.pane)).not.toMatch(
    /@ad_(icon|unread)/,
  );

  expect(await commit(box, await shellTask(box, 'next'), 'bad')).toMatchObject(refusedBy('commit-lint'));
  await expect.poll(() => box.watcherPid).toBeGreaterThan(0);
  expect(await box.tmux('show', '-gv', 'status-right')).not.toContain('@ad_status');
});

test('with nothing set up it changes nothing', async () => {
  const box = emptySandbox();
  expect((await box.tryAd('uninstall', '--yes')).stderr).toContain('nothing to take back');
  expect(existsSync(box.state)).toBe(false);
});

test('the clean checkout goes', async () => {
  const box = await workplace();
  box.settings('[test]\ncommand = "true"\n');
  await box.commit(await shellTask(box, 'one'), { a: '' }, 'feat: a');
  await box.ad('merge', 'one');
  expect(await box.git('worktree', 'list')).toContain('_landing');
  await box.ad('uninstall', '--yes');
  expect(await box.git('worktree', 'list')).not.toContain('_landing');
  expect(existsSync(join(box.home, 'worktrees'))).toBe(false);
});
