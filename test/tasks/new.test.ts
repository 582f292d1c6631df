import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { slugOf } from '../../src/tasks/names.ts';
import { emptySandbox, shellTask, workplace } from '../support/setup.ts';
import { installStandIn, standInOf } from '../support/stand-in.ts';
import { openTerminal } from '../support/terminal.ts';

test.each([
  ['Fix Login', 'fix-login'],
  ['-rf #(touch x) $(y);', 'rf-touch-x-y'],
  ['Вход 登录 हिन्दी', 'вход-登录-हिन्दी'],
  ['../../etc', 'etc'],
  ["don't bump v1.2.lock", 'dont-bump-v1.2-lock'],
])('the name %j becomes %s', (words, name) => {
  expect(slugOf(words)).toBe(name);
});

test('a task gets its branch, worktree, window and agent', async () => {
  const box = await workplace({ '.gitignore': '.env\nnode_modules\n' });
  box.write('.env', 'KEY=1');
  box.write('node_modules/a/.env', '');
  installStandIn(box);
  const args = ['new', 'feature', 'Login', '-p', 'Add it', '--model', 'm', '--json', '--', '--verbose'];
  const row = JSON.parse(
    await box.must('ad', args, {
      env: { MY_KEY: 'k', CLAUDECODE: '1', CLAUDE_CODE_MAX_WEB_SEARCHES_PER_SESSION: '3' },
    }),
  );

  const directory = box.worktree('login');
  expect(row).toMatchObject({
    name: 'login',
    kind: 'feature',
    repo: 'app',
    branch: 'feat/login',
    directory,
    agent: 'claude',
    state: 'running',
    alive: true,
  });
  expect(await box.git('-C', directory, 'status', '-sb')).toBe('## feat/login');
  expect(readdirSync(directory).sort()).toEqual(['.env', '.git', '.gitignore', 'README.md']);
  expect(await box.tmux('display', '-p', '-t', 'work:', '#{window_name} #{pane_id}')).toBe(
    `login ${row.pane}`,
  );
  expect(await box.ad('path', 'login')).toBe(directory);
  expect(await box.must('ad', ['path'], { cwd: directory })).toBe(directory);

  const agent = await standInOf(box, 'login');
  expect(agent.args.slice(2)).toEqual([
    '--session-id',
    row.session_id,
    '--model',
    'm',
    '--verbose',
    '--',
    '/agent-dashboard:feature Add it',
  ]);
  expect(agent.env).toMatchObject({
    AD_TASK: 'login',
    AD_WORKTREE: directory,
    AD_PORT: '20000',
    PWD: directory,
    MY_KEY: 'k',
  });
  expect(agent.env.CLAUDECODE).toBeUndefined();
  expect(agent.env.CLAUDE_CODE_MAX_WEB_SEARCHES_PER_SESSION).toBe('3');
});

test('awkward paths and prompts arrive as text', async () => {
  const box = emptySandbox();
  const awkward = `a "b" 'c' #(touch ran) $(touch ran) #{pid} #[x] 日本;`;
  box.repo = join(box.home, awkward);
  box.state = box.env.AGENT_DASHBOARD_DIR = join(box.home, `state ${awkward}`);
  await box.initRepo();
  installStandIn(box);
  const prompt = `-p ${awkward}\n\`touch ran\` ${'long '.repeat(9000)}\\;`;
  await box.must('ad', ['new', 'one', '--no-skill', '-p', prompt], { env: { LANG: 'C' } });
  await box.ad('new', 'two');

  const agent = await standInOf(box, 'one');
  expect(agent.args.at(-1)).toBe(prompt);
  expect(agent.env.PWD).toBe(join(box.home, 'worktrees', awkward, 'one'));
  expect((await box.tmux('list-sessions')).split('\n')).toHaveLength(1);
  expect(
    (await box.run('git', ['commit', '--allow-empty', '-m', 'stuff'], { cwd: agent.env.PWD })).stderr,
  ).toContain('commit-lint');

  const terminal = await openTerminal(box);
  await expect.poll(terminal.screen).toContain('the stand-in of two');
  await terminal.press('C-b', 'a');
  await expect.poll(terminal.screen).toContain('Enter open');
  expect(await box.must('find', [box.root, '-name', 'ran'])).toBe('');
});

test('a prompt too long for an argument goes by file, and one over the limit is refused', async () => {
  const box = await workplace();
  installStandIn(box);
  const input = 'é'.repeat(400_000);
  await box.must('ad', ['new', 'long', '--prompt-file', '-'], { input });
  const [file] = /\/\S+\.md/.exec((await standInOf(box, 'long')).args.at(-1));
  expect(box.read(file)).toBe(input);
  const refused = await box.run('ad', ['new', 'longer', '--prompt-file', '-'], { input: input + input });
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('1 MiB') });
});

test('with no agent installed the task gets a shell, whose commands show as running', async () => {
  const box = await workplace();
  expect((await box.tryAd('new', 'plain')).stderr).toContain('gets a shell');
  await expect
    .poll(() => box.row('plain'))
    .toMatchObject({ agent: 'shell', state: 'idle_prompt', unread: false });
  expect(await box.ad('status')).toBe('');
  await box.tmux('send-keys', '-t', (await box.row('plain')).pane, 'sleep 60', 'Enter');
  await expect.poll(() => box.row('plain')).toMatchObject({ state: 'running', reason: 'sleep' });
});

test('what is missing is asked for', async () => {
  const box = await workplace();
  installStandIn(box);
  const terminal = await openTerminal(box, ['ad', 'new', '-d']);
  for (const [question, ...keys] of [
    ['What kind', 'Down', 'Enter'],
    ['What is it called', 'Crash On Save', 'Enter'],
    ['What should the agent do', 'Mend it', 'Enter'],
    ['status segment', 'n'],
  ]) {
    await expect.poll(terminal.screen).toContain(question);
    await terminal.press(...keys);
  }
  await expect.poll(terminal.screen).toContain('[exit 0]');
  expect(await terminal.screen()).toContain('✔ Start claude');
  expect(await box.row('crash-on-save')).toMatchObject({ branch: 'fix/crash-on-save' });
  expect((await standInOf(box, 'crash-on-save')).args.at(-1)).toContain('Mend it');
  expect(await box.tmux('show', '-gv', 'status-right')).not.toContain('@ad_status');
});

test('the set-up runs only once it is trusted, and again after it changes', async () => {
  const box = await workplace({ '.ad.toml': '[worktrees]\nsetup = ["echo $AD_PORT >ready"]' });
  const create = async (name) => (await box.tryAd('new', name, '-d', '--yes')).stderr;
  expect(await create('one')).toContain('ad trust');
  expect(await box.ad('trust')).toContain('echo $AD_PORT >ready');
  await create('two');
  await expect.poll(() => box.read(box.worktree('two', 'ready'))).toBe('20010\n');
  box.write('.ad.toml', '[worktrees]\nsetup = ["touch ready"]');
  expect(await create('three')).toContain('ad trust');
  expect(['one', 'three'].filter((name) => existsSync(box.worktree(name, 'ready')))).toEqual([]);
});

test('tasks made at once all succeed, with ports of their own', async () => {
  const box = emptySandbox();
  await box.initRepo();
  await Promise.all(['a', 'b', 'c', 'd', 'e', 'f'].map((name) => shellTask(box, name)));
  const ports = readdirSync(join(box.state, 'tasks')).map(
    (file) => JSON.parse(box.read(join(box.state, 'tasks', file))).port,
  );
  expect(new Set(ports).size).toBe(6);
  expect((await box.windows()).sort()).toEqual(['a', 'b', 'c', 'd', 'e', 'f']);
});

async function breakFilter(box) {
  box.write('.git/info/attributes', '* filter=broken\n');
  await box.git('config', 'filter.broken.required', 'true');
  await box.git('config', 'filter.broken.smudge', 'false');
}

describe('bad input gets one message and leaves nothing', () => {
  const breakTmux = async (box) => {
    const real = await box.must('readlink', [join(box.bin, 'tmux')]);
    box.link(
      'tmux',
      box.write(
        join(box.root, 'broken'),
        `#!/bin/sh\ncase "$*" in *new-window*) echo no room >&2; exit 1;; esac\nexec ${real} "$@"\n`,
      ),
    );
  };

  test.each([
    ['a taken name', (box) => shellTask(box, 'x'), ['fix', 'x'], 1, 'already a task called x'],
    ['a taken branch', (box) => box.git('branch', 'feat/x'), ['x'], 1, 'feat/x already exists'],
    ['a branch above', (box) => box.git('branch', 'feat'), ['x'], 1, 'feat is in the way'],
    ['a branch below', (box) => box.git('branch', 'feat/x/y'), ['x'], 1, 'feat/x/y is in the way'],
    ['a taken folder', (box) => box.write(box.worktree('x', 'mine'), ''), ['x'], 1, 'already exists'],
    ['a missing agent', () => {}, ['x', '-a', 'claude'], 1, 'Claude Code is not installed'],
    ['an unknown agent', () => {}, ['x', '-a', 'nope'], 1, 'no agent called "nope"'],
    ['a missing base', () => {}, ['x', '--base', 'nope'], 1, '"nope" does not exist'],
    ['broken settings', (box) => box.settings('agent = '), ['x'], 1, 'settings.toml, line 1'],
    [
      'an untrusted agent',
      (box) => box.write('.ad.toml', '[agents.claude]\ncommand = "true"'),
      ['x'],
      1,
      'ad trust',
    ],
    ['a failing tmux', breakTmux, ['x'], 1, 'no room'],
    ['a failing filter', breakFilter, ['x'], 1, 'git reset failed'],
    ['no name', () => {}, ['feature'], 2, 'needs a name'],
    ['an unknown kind', () => {}, ['featur', 'x'], 2, '"featur" is not a kind'],
    ['a name with no letter', () => {}, ['#;'], 2, 'no letter or digit'],
    ['a long name', () => {}, ['x'.repeat(101)], 2, 'at most 100'],
  ])('%s', async (_, arrange, args, exitCode, message) => {
    const box = await workplace();
    await arrange(box);
    const everything = async () => [
      await box.git('for-each-ref'),
      await box.git('worktree', 'list'),
      (await box.rows()).length,
      (await box.windows()).length,
      existsSync(join(box.home, 'worktrees')),
    ];
    const before = await everything();
    const result = await box.tryAd('new', ...args);
    expect(result).toMatchObject({ exitCode, stdout: '', stderr: expect.stringContaining(message) });
    expect(result.stderr.match(/^ad: /gm)).toHaveLength(1);
    expect(await everything()).toEqual(before);
  });

  test('outside a repository, and in one with no commits', async () => {
    const box = emptySandbox();
    expect(await box.tryAd('new', 'x')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('not in a git repository'),
    });
    await box.git('init', '-q', box.repo);
    expect(await box.tryAd('new', 'x')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('no commits yet'),
    });
    expect(existsSync(box.state)).toBe(false);
  });
});

test("a kind may be named by its prefix, and other tools' words for commands get a hint", async () => {
  const box = await workplace();
  const row = JSON.parse(await box.ad('new', 'feat', 'login', '-d', '-a', 'shell', '--json'));
  expect(row).toMatchObject({ kind: 'feature', branch: 'feat/login' });
  expect(await box.tryAd('kill', 'login')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('ad stop'),
  });
});
