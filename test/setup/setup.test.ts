import { appendFileSync, chmodSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/host/programs.ts';
import { emptySandbox, shellTask, workplace } from '../support/setup.ts';
import { filesUnder, tmuxSettings } from '../support/snapshots.ts';
import { installStandIn } from '../support/stand-in.ts';
import { openTerminal } from '../support/terminal.ts';

const LINKED_AGENTS = ['claude', 'pi', 'gemini', 'opencode'];

async function statuses(box) {
  const { changes } = JSON.parse(await box.ad('setup', '--json'));
  return Object.fromEntries(changes.map(({ id, status }) => [id, status]));
}

function moveHome(box, name) {
  const home = join(box.root, name);
  renameSync(box.home, home);
  Object.assign(box, { home, state: join(home, '.agent-dashboard'), repo: join(home, 'app') });
  box.env.HOME = home;
}

const statusRight = (box) => box.tmux('show', '-gv', 'status-right');

test('it only lists without consent, makes each change once, and uninstall leaves no trace', async () => {
  const box = await workplace();
  box.env.SHELL = '/bin/bash';
  for (const agent of LINKED_AGENTS) installStandIn(box, agent);
  const everything = async () => [filesUnder(box.home), await tmuxSettings(box)];
  const before = await everything();

  const listed = await box.ad('setup');
  expect(listed).toContain(
    'Link ~/.claude/skills/agent-dashboard to ~/.agent-dashboard/share/adapters/claude-code',
  );
  await box.ad('setup', '--dry-run', '--yes');
  expect(await everything()).toEqual(before);
  expect(existsSync(box.state)).toBe(false);

  await box.ad('setup', '--yes');
  expect(listed).toContain(`~/.tmux.conf: ${box.read(join(box.home, '.tmux.conf')).split('\n').at(-2)}`);
  expect(Object.values(await statuses(box))).toEqual(Array(7).fill('in-place'));
  const once = filesUnder(box.home);
  expect((await box.tryAd('setup', '--yes')).stderr).toBe('There is nothing to change.');
  for (const flags of [[], ['--dry-run', '--yes']]) await box.ad('uninstall', ...flags);
  expect(filesUnder(box.home)).toEqual(once);

  expect((await box.tryAd('uninstall', '--yes')).stderr).toContain('npm uninstall -g agent-dashboard');
  expect(await everything()).toEqual(before);
  expect(JSON.parse(await box.ad('uninstall', '--json')).changes).toEqual([]);
});

test('at a terminal it asks about each change', async () => {
  const box = emptySandbox();
  const terminal = await openTerminal(box, ['env', 'SHELL=/bin/bash', 'ad', 'setup']);
  await expect.poll(terminal.screen).toMatch(/\.tmux\.conf[\s\S]*Make this change/);
  await terminal.press('n');
  await expect.poll(terminal.screen).toMatch(/\.bashrc[\s\S]*Make this change/);
  await terminal.press('y');
  await expect.poll(terminal.screen).toContain('[exit 0]');
  box.env.SHELL = '/bin/bash';
  expect(await statuses(box)).toEqual({ 'tmux-config': 'missing', 'completions-bash': 'in-place' });
});

test('the line wires a new server after its theme, in an awkward home, without PATH, and is harmless later', async () => {
  const box = emptySandbox();
  moveHome(box, "o'neil #(x) y");
  box.env.AGENT_DASHBOARD_DIR = box.state = join(box.home, "it's #{here}");
  const config = box.write(
    join(box.home, '.config/tmux/tmux.conf'),
    "run 'sleep 0.3; tmux set -g status-right themed'",
  );
  await box.ad('setup', '--yes');
  rmSync(join(box.bin, 'ad'));
  await box.enterTmux();
  await expect.poll(() => statusRight(box)).toMatch(/@ad_status.*themed$/);
  await box.tmux('source-file', config);
  await expect.poll(() => statusRight(box)).toMatch(/^[^,]*@ad_status,[^,]*,\}themed$/);
  expect(await box.tmux('show', '-gv', 'status-right-length')).toBe('130');

  const line = box.read(config).split('\n').at(-2);
  rmSync(join(box.state, 'bin'), { recursive: true });
  const inForeground = box.write(join(box.root, 'line.conf'), line.replace(' -b ', ' '));
  expect(await box.run('tmux', ['source-file', inForeground])).toMatchObject({ exitCode: 0, all: '' });
  expect(await box.tmux('display', '-p', '#{pane_in_mode}')).toBe('0');
});

test('the line goes in the file that the server was started with, and moves below a later theme', async () => {
  const box = emptySandbox();
  const config = box.write(join(box.home, 'dotfiles/tmux'), 'run-shell "ad tmux >/dev/null 2>&1"\n');
  await box.tmux('-f', config, 'new-session', '-d');
  await box.ad('setup', '--yes');
  const line = box.read(config);
  expect(line).toMatch(/^run-shell -b .*# Added by ad setup\n$/);
  appendFileSync(config, 'set -g status-right late\n');
  expect(await statuses(box)).toMatchObject({ 'tmux-config': 'outdated' });
  await box.ad('setup', '--yes');
  expect(box.read(config)).toBe(`set -g status-right late\n${line}`);
});

test.each([
  ['no final newline', 'set -g mouse on'],
  ['CRLF', '# one\r\n# two\r\n'],
  ['CRLF and no final newline', '# one\r\n# two'],
  ['a final backslash', 'set -g mouse on \\\n'],
  ['bytes that are not UTF-8', Buffer.from([0x23, 0xe9, 0xff, 0x0a])],
  ['nothing in it', ''],
])('a linked dotfile with %s works, and comes back byte for byte', async (_, text) => {
  const box = emptySandbox();
  const config = join(box.home, '.tmux.conf');
  rmSync(config);
  symlinkSync(box.write(join(box.home, 'dotfiles/tmux.conf'), text), config);
  const before = filesUnder(box.home);
  await box.ad('setup', '--yes');
  await box.enterTmux();
  await expect.poll(() => statusRight(box)).toContain('@ad_status');
  await box.ad('uninstall', '--yes');
  expect(filesUnder(box.home)).toEqual(before);
});

test('a read-only file is refused with the line to add, and the other changes are made', async () => {
  const box = emptySandbox();
  box.env.SHELL = '/bin/bash';
  chmodSync(join(box.home, '.tmux.conf'), 0o444);
  const result = await box.tryAd('setup', '--yes');
  expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/read-only\.\n.*run-shell -b/) });
  expect(await statuses(box)).toEqual({ 'tmux-config': 'missing', 'completions-bash': 'in-place' });
});

test("uninstall keeps later edits and the user's own plugin, and finds what another environment set up", async () => {
  const box = emptySandbox();
  for (const agent of LINKED_AGENTS) installStandIn(box, agent);
  const own = box.write(join(box.home, '.pi/agent/extensions/agent-dashboard/index.ts'), 'mine');
  const env = { SHELL: '/bin/bash', CLAUDE_CONFIG_DIR: join(box.home, 'work/claude') };
  await box.must('ad', ['setup', '--yes'], { env });
  expect(await statuses(box)).toMatchObject({ 'plugin-pi': 'by-hand' });
  appendFileSync(join(box.home, '.bashrc'), 'alias g=git\n');
  const added = box.write(join(box.home, '.gemini/settings.json'), '{}');
  for (const agent of LINKED_AGENTS) rmSync(join(box.bin, agent));
  box.settings('not toml');
  await box.ad('uninstall', '--yes');
  expect([join(box.home, '.bashrc'), own, added].map((file) => box.read(file))).toEqual([
    'alias g=git\n',
    'mine',
    '{}',
  ]);
  for (const gone of ['work', '.config', '.gemini/extensions'])
    expect(existsSync(join(box.home, gone))).toBe(false);
});

test('a copy from before an upgrade is reported and renewed', async () => {
  const box = emptySandbox();
  installStandIn(box);
  await box.ad('setup', '--yes');
  const hook = join(box.home, '.claude/skills/agent-dashboard/hooks/hook.sh');
  const current = box.read(hook);
  box.write(hook, 'older');
  expect(await statuses(box)).toMatchObject({ 'plugin-claude': 'outdated' });
  await box.ad('setup', '--yes');
  expect(box.read(hook)).toBe(current);
});

test.for([
  ['bash', {}],
  ['zsh', { '.zshenv': 'ZDOTDIR=~/zsh\n', 'zsh/.zshrc': 'autoload -U compinit && compinit -u\n' }],
  // With this folder there, fish does not set about reading every manual page.
  [
    'fish',
    { '.local/share/fish/generated_completions/.keep': '', '.cache/fish/generated_completions/.keep': '' },
  ],
])('a fresh %s completes a task, and starts no Node until then', async ([shell, files], { skip }) => {
  const program = findProgram(shell);
  if (!program && !process.env.AD_TEST_NO_SKIPS) skip(`${shell} is not installed`);
  const box = emptySandbox();
  moveHome(box, 'my home');
  for (const [path, text] of Object.entries(files)) box.write(join(box.home, path), text);
  await box.initRepo();
  await shellTask(box, 'login');
  await box.must('ad', ['setup', '--yes'], { env: { SHELL: program } });

  const [spies, started] = [join(box.root, 'spies'), join(box.root, 'started')];
  mkdirSync(spies);
  box.write(join(spies, 'node'), `#!/bin/sh\n: >${started}\nexec ${box.bin}/node "$@"\n`);
  const terminal = await openTerminal(box, ['env', `PATH=${spies}:${box.env.PATH}`, program]);
  await terminal.press('printf "%s-%s\\n" is ready', 'Enter');
  await expect.poll(terminal.screen).toContain('is-ready');
  expect(existsSync(started)).toBe(false);
  await terminal.press('ad merge lo', 'Tab');
  await expect.poll(terminal.screen).toContain('ad merge login');
  expect(existsSync(started)).toBe(true);
});
