import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inferCommand } from '../../src/config/commands.ts';
import { onGitHub } from '../support/github.ts';
import { shellTask, workplace } from '../support/setup.ts';
import { agentTask, installStandIn, standInOf } from '../support/stand-in.ts';

test.each([
  ['package-lock.json', '', 'npm ci'],
  ['pnpm-lock.yaml', '', 'pnpm install --frozen-lockfile'],
  ['yarn.lock', '# yarn lockfile v1', 'yarn install --frozen-lockfile'],
  ['yarn.lock', '\n__metadata:\n', 'yarn install --immutable'],
  ['bun.lock', '', 'bun install --frozen-lockfile'],
  ['uv.lock', '', 'uv sync --frozen'],
  ['poetry.lock', '', 'poetry install'],
  ['Cargo.lock', '', 'cargo fetch --locked'],
  ['go.sum', '', 'go mod download'],
])('%s with %j is set up by %s', async (file, text, command) => {
  expect(await inferCommand('setup', async (name) => (name === file ? text : undefined))).toEqual({
    command,
    file,
  });
});

test('npm installs in a task, and at the landing site only when its inputs change', async () => {
  const box = await workplace({
    '.gitignore': 'node_modules\n',
    '.npmrc': 'offline=true\naudit=false\nfund=false\nupdate-notifier=false\n',
    'lib/package.json': '{"name":"lib","version":"1.0.0"}',
    'package.json': JSON.stringify({
      dependencies: { lib: 'file:lib' },
      scripts: { postinstall: 'basename "$PWD" >>"$HOME/installs"' },
    }),
  });
  await box.must('npm', ['install', '--package-lock-only', '--ignore-scripts']);
  await box.commit(box.repo, {}, 'chore: lock');
  box.settings('[test]\ncommand = "test -e node_modules/lib"');
  await box.ad('trust');
  const directory = await shellTask(box, 'one');
  const installs = () => box.read(join(box.home, 'installs')).trim().split('\n');
  await expect.poll(installs).toEqual(['one']);
  const land = async (files) => {
    await box.commit(directory, files, 'feat: more');
    await box.ad('merge', 'one', '--keep');
  };
  await land({ 'src/a': '' });
  await land({ 'src/b': '' });
  expect(installs()).toEqual(['one', '_landing']);
  await land({ 'package-lock.json': `${box.read('package-lock.json')}\n` });
  expect(installs()).toEqual(['one', '_landing', '_landing']);
  await box.ad('rm', 'one');
  expect((await box.tryAd('undo')).stderr).toContain('npm ci');
});

test('a failed set-up shows on the task, and the panes open once it succeeds', async () => {
  const box = await workplace();
  box.settings(`[worktrees]
setup = ['test -e "$HOME/mended"', 'echo "$MY_KEY" >"$HOME/setup"']
panes = ['echo "$MY_KEY $AD_TASK $AD_PORT $AD_WORKTREE $PWD" >"$HOME/pane";']`);
  box.env.MY_KEY = "it's";
  const agent = await agentTask(box, 'one');
  await expect
    .poll(() => box.row('one'))
    .toMatchObject({ state: 'error', reason: 'the set-up failed with code 1' });
  expect(await box.ad('status')).toContain('the set-up failed');
  expect(await box.ad('tail', 'one')).toContain('the stand-in of one');
  expect(existsSync(join(box.home, 'pane'))).toBe(false);

  box.write(join(box.home, 'mended'), '');
  await box.tmux('send-keys', '-t', (await box.row('one')).pane, 'Enter');
  const directory = box.worktree('one');
  await expect
    .poll(() => box.read(join(box.home, 'pane')))
    .toBe(`it's one 20000 ${directory} ${directory}\n`);
  expect(box.read(join(box.home, 'setup'))).toBe("it's\n");
  await expect.poll(() => box.row('one')).toMatchObject({ pane: agent.pane, state: 'idle_prompt' });
  expect(readdirSync(join(box.state, 'launches'))).toEqual([]);
});

test("at the landing site the set-up has the task's variables, as the tests do", async () => {
  const box = await workplace();
  const say = 'echo $AD_TASK $AD_PORT $AD_WORKTREE >>"$HOME/said"';
  box.settings(`[worktrees]\nsetup = ['${say}']\n[test]\ncommand = '${say}'\n`);
  await box.commit(await shellTask(box, 'one', '--no-setup'), { a: '' }, 'feat: a');
  await box.ad('merge', 'one');
  expect(box.read(join(box.home, 'said'))).toBe(`one 20000 ${box.worktree('_landing')}\n`.repeat(2));
});

test('the teardown needs trust, follows the safety checks, and keeps the task if it fails', async () => {
  const box = await workplace({
    '.ad.toml': `[worktrees]\nteardown = ['echo $AD_TASK >>"$HOME/down"', 'echo busy; test ! -e "$HOME/stuck"']`,
  });
  await shellTask(box, 'untrusted');
  expect((await box.tryAd('rm', 'untrusted')).stderr).toContain('Skipped the teardown');
  await box.ad('trust');
  const directory = await shellTask(box, 'one');
  await box.commit(directory, { a: '' }, 'feat: a');
  expect((await box.tryAd('rm', 'one')).stderr).toContain('would lose work');
  expect(existsSync(join(box.home, 'down'))).toBe(false);

  await box.git('merge', '-q', 'feat/one');
  box.write(join(box.home, 'stuck'), '');
  expect(await box.tryAd('rm', 'one')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('busy'),
  });
  expect(existsSync(directory)).toBe(true);
  expect(await box.tryAd('rm', '--force', 'one')).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('teardown of one failed'),
  });
  expect([box.read(join(box.home, 'down')), existsSync(directory)]).toEqual(['one\none\n', false]);
});

test('submodules are there in the task and for the tests, and do not stop a removal', async () => {
  const box = await workplace();
  const library = join(box.home, 'library');
  await box.initRepo({}, library);
  await box.git('config', '--global', 'protocol.file.allow', 'always');
  await box.git('submodule', '-q', 'add', library, 'lib');
  await box.commit(box.repo, {}, 'chore: add lib');
  box.settings(`[test]\ncommand = "test -e lib/README.md"\n[worktrees]\nsetup = ['touch "$HOME/ready"']`);
  const directory = await shellTask(box, 'one');
  await expect.poll(() => existsSync(join(box.home, 'ready'))).toBe(true);
  expect(box.read(join(directory, 'lib/README.md'))).toBe('app\n');
  await box.commit(directory, { a: '' }, 'feat: a');
  await box.ad('merge', 'one');
  expect(existsSync(directory)).toBe(false);
});

test('included files are copied, the rest are named, and nothing copied can be committed', async () => {
  const box = await workplace({
    '.gitignore': '.env\ncache/\nshared/\n',
    '.worktreeinclude': '\ufeff.env \r\n# tools\r\nshared\r\n',
  });
  box.write('.env', 'KEY=1');
  box.write('cache/a', '');
  symlinkSync(box.bin, join(box.repo, 'shared'));
  const { stderr } = await box.tryAd('new', 'one', '-d');
  expect(stderr).toContain('Copied .env.');
  expect(stderr).toContain('Left behind cache/.');
  expect(await box.git('-C', box.worktree('one'), 'status', '--porcelain')).toBe('');

  box.write('.worktreeinclude', Buffer.from('\ufeff.env\n', 'utf16le'));
  expect((await box.tryAd('new', 'two', '-d')).stderr).toContain(
    '.worktreeinclude, line 1: this is not UTF-8',
  );
});

test("a fork's pull request gets no secrets, also after an undo", async () => {
  const { box, github } = await onGitHub();
  box.write('.git/info/exclude', '.env\n');
  box.write('.env', 'KEY=1');
  const fork = join(github.hub, 'visitor/app.git');
  await box.git('clone', '-q', '--bare', github.origin, fork);
  await github.push('patch', { patch: 'theirs' }, fork);
  await github.open('visitor:patch');
  await box.ad('new', '--pr', '1', '-d');
  const files = () => readdirSync(box.worktree('pr-1')).sort();
  expect(files()).toEqual(['.git', 'README.md', 'patch']);
  await box.ad('rm', 'pr-1');
  await box.ad('undo');
  expect(files()).toEqual(['.git', 'README.md', 'patch']);
});

test("a kind of the user's own has its prefix, agent and skill", async () => {
  const box = await workplace();
  installStandIn(box);
  box.settings(
    'agent = "shell"\n[kinds.Spike]\nprefix = "try/"\nagent = "claude"\nskill = "explore"\n[kinds.docs]',
  );
  await box.ad('new', 'Spike', 'cache', '-d', '-p', 'Look');
  await box.ad('new', 'docs', 'guide', '-d');
  expect((await standInOf(box, 'cache')).args.at(-1)).toBe(' /explore Look');
  expect(await box.row('cache')).toMatchObject({ kind: 'spike', branch: 'try/cache' });
  expect(await box.row('guide')).toMatchObject({ branch: 'docs/guide', agent: 'shell' });
});
