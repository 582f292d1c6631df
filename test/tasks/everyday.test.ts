import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { send } from '../../src/app/talk.ts';
import { readText } from '../../src/host/files.ts';
import { nameFromPrompt } from '../../src/tasks/names.ts';
import { contextIn } from '../support/context.ts';
import { addOrigin } from '../support/github-server.ts';
import { eventually, land, sh, subjects, taskWith } from '../support/landing.ts';
import { shellTask, workplace } from '../support/setup.ts';
import { agentTask, installStandIn, standInOf } from '../support/stand-in.ts';

test('a renamed task takes its window, branch, children and checkpoints along, and its agent carries on', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  const directory = box.worktree('login');
  await agent.fire('UserPromptSubmit');
  await expect.poll(() => box.row('login')).toMatchObject({ state: 'running' });
  await box.commit(directory, { form: '1' }, 'feat: form');
  await taskWith(box, 'child', { own: '2' }, { base: 'login' });
  await taskWith(box, 'gone', { other: '3' }, { base: 'login' });
  await box.ad('rm', 'gone', '--force');

  expect(await box.ad('rename', 'login', 'Sign in')).toBe('login is now sign-in, on feat/sign-in');
  await agent.fire('Stop');
  await expect
    .poll(() => box.row('sign-in'))
    .toMatchObject({ state: 'idle_prompt', session_id: agent.id, directory });
  expect(await box.windows()).toContain('sign-in');
  expect(await box.git('-C', directory, 'branch', '--show-current')).toBe('feat/sign-in');
  await box.ad('undo', 'gone');
  for (const name of ['child', 'gone']) expect(await box.row(name)).toMatchObject({ parent: 'sign-in' });

  await box.ad('rewind', 'sign-in', '--to', '0');
  expect(await box.git('-C', directory, 'branch', '--show-current')).toBe('feat/sign-in');
  await box.ad('rewind', 'sign-in', '--undo');
  expect(await shellTask(box, 'login')).toBe(`${directory}-2`);
  for (const name of ['sign-in', 'child']) await land(box, name);
  expect(await subjects(box, 'main')).toEqual(['feat: child', 'feat: form', 'chore: start']);
});

test('a branch that others know keeps its name, and a name that is taken changes nothing', async () => {
  const box = await workplace();
  await addOrigin(box);
  await sh(box, await taskWith(box, 'pushed', { one: '' }), 'git push -q origin HEAD');
  await taskWith(box, 'other');
  await box.git('branch', 'feat/taken');
  expect((await box.tryAd('rename', 'pushed', 'shared')).all).toMatch(
    /has been pushed[\s\S]*now shared, on feat\/pushed/,
  );
  for (const name of ['shared', 'taken', '!!'])
    expect((await box.tryAd('rename', 'other', name)).exitCode).not.toBe(0);
  expect(await box.row('other')).toMatchObject({ branch: 'feat/other' });
});

test('a rename that is killed just after git has renamed the branch is finished by the next command', async () => {
  const box = await workplace();
  await taskWith(box, 'old', { one: '' });
  const git = await box.must('sh', ['-c', 'readlink "$(command -v git)"']);
  await box.must('rm', [`${box.bin}/git`]);
  box.write(
    `${box.bin}/git`,
    `#!/bin/sh\ncase "$*" in *'branch -m'*) ${git} "$@"; kill -9 $PPID; exit;; esac\nexec ${git} "$@"\n`,
  );
  expect((await box.tryAd('rename', 'old', 'new')).signal).toBe('SIGKILL');
  expect((await box.tryAd('ls')).stderr).toContain('has been finished');
  expect(await box.row('new')).toMatchObject({ branch: 'feat/new' });
});

test('a parked task keeps its files, asks for nothing, is not restored, and comes back with its conversation', async () => {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  await agent.fire('UserPromptSubmit');
  await agent.askFor('ls');
  await shellTask(box, 'search');
  const draft = box.write(box.worktree('login', 'draft'), 'unsaved');
  await box.ad('merge', 'login', '--auto');
  await box.ad('park', 'login', 'search');

  expect(await box.windows()).toHaveLength(1);
  expect(await box.rows()).toMatchObject(Array(2).fill({ stage: 'parked', alive: false, landing: null }));
  expect(await box.ad('ls')).toMatch(/^PARKED 2\n.* parked /);
  expect(await box.ad('status')).toBe('');
  await box.tmux('kill-server');
  await expect
    .poll(() => box.run('tmux', ['-S', box.socket, 'ls']).then(({ stderr }) => stderr))
    .toMatch(/no server|No such/);
  await box.enterTmux();
  expect((await box.tryAd('restore')).stderr).toContain('No task was lost');

  await box.must('rm', [`${box.root}/started-login`]);
  await box.ad('open', 'login');
  expect((await standInOf(box, 'login')).args.join(' ')).toContain(`--resume ${agent.id}`);
  expect(await box.row('login')).toMatchObject({ stage: 'active', alive: true });
  expect(box.read(draft)).toBe('unsaved');
});

test.each([
  ['Please add a form to the login page', 'add-form-login-page'],
  ['Fix the crash in src/app/save.ts. It began on Monday.', 'fix-crash-save.ts'],
  ['\n# Überprüfe die Anmeldung\nmehr', 'überprüfe-die-anmeldung'],
  ['See https://example.com/a/b and mend it', 'see-mend'],
  ['Internationalisation reconciliation infrastructure', 'internationalisation'],
  ['do it', 'do-it'],
  ['?! 🎉', 'task'],
])('the prompt %j names its task %s', (prompt, name) => {
  expect(nameFromPrompt(prompt)).toBe(name);
});

test('the same prompt twice makes two tasks', async () => {
  const box = await workplace();
  installStandIn(box);
  await box.ad('new', '-d', '-p', 'Add a login form');
  await box.ad('new', 'fix', '-d', '-p', 'Add a login form');
  expect((await box.rows()).map(({ branch }) => branch).sort()).toEqual([
    'feat/add-login-form',
    'fix/add-login-form-2',
  ]);
});

test('of several, a wrong name stops all, and a refusal only its own', async () => {
  const box = await workplace();
  for (const name of ['one', 'two']) await taskWith(box, name);
  await taskWith(box, 'unlanded', { work: '' });
  expect((await box.tryAd('rm', 'one', 'tow')).stderr).toContain('Did you mean: two');
  expect(existsSync(box.worktree('one'))).toBe(true);
  expect(JSON.parse(await box.ad('stop', 'one', 'two', '--json'))).toMatchObject([
    { stopped: true },
    { stopped: true },
  ]);
  const { exitCode, stdout } = await box.tryAd('rm', 'one', 'unlanded', 'two', 'one', '--json');
  expect([exitCode, JSON.parse(stdout).map(({ name }) => name)]).toEqual([1, ['one', 'two']]);
  expect(JSON.parse(await box.ad('rm', 'unlanded', '--force', '--json'))).toMatchObject({ name: 'unlanded' });
});

test('wait --any prints only the name of the first that stops', async () => {
  const box = await workplace();
  expect((await box.tryAd('wait', '--any')).stderr).toContain('No session is at work');
  const agents = [await agentTask(box, 'slow'), await agentTask(box, 'quick')];
  for (const agent of agents) await agent.fire('UserPromptSubmit');
  expect(await box.tryAd('wait', '--any', '--timeout', '0.3')).toMatchObject({ exitCode: 124, stdout: '' });
  const waiting = box.tryAd('wait', '--any', 'slow', 'quick');
  await agents[1].askFor('ls');
  expect(await waiting).toMatchObject({ exitCode: 3, stdout: 'quick' });
});

test('texts that one process sends at once each reach their own task', async () => {
  const box = await workplace();
  const names = ['a', 'b', 'c', 'd'];
  for (const name of names) await shellTask(box, name);
  await Promise.all(names.map((ref) => send(contextIn(box), { ref, text: `echo ${ref} >heard` })));
  await eventually(() => names.map((name) => readText(box.worktree(name, 'heard')))).toEqual([
    'a\n',
    'b\n',
    'c\n',
    'd\n',
  ]);
});
