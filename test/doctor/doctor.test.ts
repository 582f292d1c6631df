import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ADAPTERS } from '../../src/agents/registry.ts';
import { childrenOf, isRunning, signal } from '../../src/host/processes.ts';
import pinned from '../real-agents/programs/package.json';
import { emptySandbox, shellTask } from '../support/setup.ts';
import { attach } from '../support/terminal.ts';
import { doctor, expectRepaired, inUse, matching } from './support.ts';

test('on a fresh machine it is calm, says where to begin, and makes nothing', async () => {
  const box = emptySandbox();
  const { stdout, stderr, exitCode } = await box.tryAd('doctor', '--fix');
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '\nNothing is broken.' });
  expect(stdout).toMatch(/^note +status line .*→ ad setup$/m);
  expect(existsSync(box.state)).toBe(false);
});

test('where all is well it proves each link, and leaves nothing behind', async () => {
  const box = await inUse();
  box.write(join(box.bin, 'notify-send'), `#!/bin/sh\ntouch ${box.root}/notified\n`);
  const traces = async () => [
    ...['agents', 'history', 'inbox'].map((folder) => readdirSync(join(box.state, folder))),
    await box.tmux('list-panes', '-a', '-F', '#{@ad_status}|#{@ad_icon}|#{@ad_unread}'),
  ];
  await expect.poll(async () => (await traces()).slice(2)).toEqual([[], '||\n||']);
  const before = await traces();

  const report = await doctor(box);
  expect(report).toMatchObject({ ok: true, warnings: [] });
  expect(report.fine).toEqual(
    expect.arrayContaining(
      matching([
        /^session/,
        /^launcher/,
        /^git hooks: app\/login/,
        /^keys/,
        /^watcher: process/,
        /^status line/,
      ]),
    ),
  );
  await expect.poll(traces).toEqual(before);
  expect(existsSync(join(box.root, 'notified'))).toBe(false);
});

test.each([
  ['lists panes in another way', `tr '\\t' ' '`],
  ['garbles a screen', `sed 's/é/_/'`],
])('a tmux that %s is found out, though its version is right', async (_, filter) => {
  const box = emptySandbox();
  const real = await box.must('readlink', [join(box.bin, 'tmux')]);
  rmSync(join(box.bin, 'tmux'));
  const script = `case "$*" in *capture-pane*|*list-panes*) ${real} "$@" | ${filter};; *) exec ${real} "$@";; esac`;
  box.write(join(box.bin, 'tmux'), `#!/bin/sh\n${script}\n`);
  expect((await doctor(box)).broken).toContainEqual(expect.stringMatching(/^session: in a trial/));
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);
});

test('with no session alive it starts a watcher, which ends again', async () => {
  const box = emptySandbox();
  await box.enterTmux();
  await box.ad('tmux');
  expect((await doctor(box)).fine).toContainEqual(expect.stringMatching(/^status line/));
  await expect.poll(() => box.watcherPid).toBeFalsy();
  expect(await box.tmux('show', '-gv', '@ad_status')).toBe('');
});

test('the state folder, a record, the launcher and a shared copy are repaired, and nothing is deleted', async () => {
  const box = await inUse();
  // A watcher would write the launcher again, along with the task's git hooks.
  await box.ad('stop', 'login');
  await expect.poll(() => box.watcherPid).toBeFalsy();
  const launcher = join(box.state, 'bin/ad');
  chmodSync(box.state, 0o755);
  box.write(launcher, box.read(launcher).replace(/^entry=.*/m, 'entry=/gone/ad.cjs'));
  box.write(join(box.state, 'share/shell/hook.sh'), '#!/bin/sh\n');
  await expectRepaired(
    box,
    /open to other users/,
    /^launcher: .* is gone/,
    /^shared copies: .*shell\/hook.sh/,
  );

  chmodSync(launcher, 0o600);
  box.write(join(box.state, 'tasks/torn.json'), '{"name": "tor');
  const newer = box.write(join(box.state, 'tasks/newer.json'), '{"schema_version": 2}');
  await expectRepaired(box, /^records: .*torn.json/, /^launcher: .*not executable/);
  const [kept] = readdirSync(join(box.state, 'damaged'));
  expect(box.read(join(box.state, 'damaged', kept))).toBe('{"name": "tor');
  expect(existsSync(newer)).toBe(true);
});

test('what ad setup made is kept working, and what ad uninstall took back stays away', async () => {
  const box = await inUse();
  box.write(join(box.bin, 'pi'), '#!/bin/sh\necho 0.0.1\n');
  await box.ad('setup', '--yes');
  const link = join(box.home, '.pi/agent/extensions/agent-dashboard');
  rmSync(link);
  symlinkSync('/moved/share/adapters/pi', link);
  const { fine } = await expectRepaired(box, /^setup: plugin-pi: .* leads nowhere/);
  expect(fine).toContainEqual(expect.stringMatching(/^setup: in place: tmux-config.*plugin-pi/));

  await box.ad('uninstall', '--yes');
  expect(await doctor(box, '--fix')).toMatchObject({ ok: true, repaired: [] });
});

test('a command that was cut off is settled only with --fix', async () => {
  const box = await inUse();
  const [file] = readdirSync(join(box.state, 'tasks'));
  const task = JSON.parse(box.read(join(box.state, 'tasks', file)));
  const ended = await box.must('sh', ['-c', 'echo $$']);
  const entry = { schema_version: 1, operation: 'new', task, made_at: null, whole: true };
  box.write(join(box.state, `journal/${ended}-new-${task.id}.json`), JSON.stringify(entry));
  await expectRepaired(box, /^tasks: 1 command cut off/);
});

test('a file in place of the inbox is moved away', async () => {
  const box = emptySandbox();
  await box.enterTmux();
  await box.ad('tmux');
  await doctor(box);
  await expect.poll(() => box.watcherPid).toBeFalsy();
  rmSync(join(box.state, 'inbox'), { recursive: true });
  box.write(join(box.state, 'inbox'), '');
  await expectRepaired(box, /inbox is not a folder/);
});

test.each([
  ['SIGKILL', /^watcher: it has stopped, with 1 session alive/],
  ['SIGSTOP', /^watcher: process \d+ has stopped answering/],
])('a watcher that got %s is replaced', async (name, fault) => {
  const box = await inUse();
  await expect.poll(() => readdirSync(join(box.state, 'inbox'))).toEqual([]);
  const pid = box.watcherPid;
  onTestFinished(() => signal(pid, 'SIGKILL'));
  // Or the watcher's guard would do the doctor's work.
  for (const child of await childrenOf(pid)) signal(child, 'SIGKILL');
  signal(pid, name);
  await expectRepaired(box, fault);
  expect(box.watcherPid).not.toBe(pid);
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test('what a reload of tmux undid is put back, and the segment is drawn again', async () => {
  const box = await inUse();
  await box.tmux('unbind', 'A');
  await expectRepaired(box, /^keys: prefix A is not bound/);
  await box.tmux('set', '-g', 'status-right', 'mine');
  await expectRepaired(box, /^status line: the segment is not in status-right/);

  await box.tmux(
    'set',
    '-g',
    'status-right',
    'my own text #{@ad_status}',
    ';',
    'set',
    '-g',
    'status-right-length',
    '10',
  );
  await expectRepaired(box, /^status line: status-right-length is 10/);
  const terminal = await attach(box);
  await box.ad('report', 'running');
  await expect.poll(terminal.statusLine).toContain('my own text  »1');

  await box.tmux('set', 'status-right', 'of this session');
  expect((await doctor(box)).findings).toContainEqual(
    expect.objectContaining({ status: 'broken', mend: 'tmux set -u status-right' }),
  );
});

test("what is the user's is named, with the way to mend it, and left alone", async () => {
  const box = await inUse({ '.ad.toml': 'agnet = "pi"\n' });
  await shellTask(box, 'logout');
  rmSync(box.worktree('login'), { recursive: true });
  await box.git('-C', box.worktree('logout'), 'branch', '-m', 'renamed');
  await box.tmux('set', '-g', 'status', 'off', ';', 'bind', 'a', 'clock-mode');
  box.write(
    join(box.state, 'watcher.log'),
    `2020-01-01T00:00:00Z old\n${new Date().toISOString()} Dropped an event\n`,
  );

  const report = await doctor(box, '--fix');
  expect(report.repaired).toEqual([]);
  expect(report.broken.sort()).toEqual(
    matching([/switched off/, /app\/login: its worktree is gone/, /app\/logout: its branch/]),
  );
  expect(report.warnings).toEqual(
    matching([/^settings: app: .*agnet/, /^keys: prefix a is yours/, /^watcher log: \d faults? in/]),
  );
  for (const { status, mend } of report.findings) if (status === 'broken') await box.must('sh', ['-c', mend]);
  box.settings('[test]\ntimeout = "long"\n');
  expect((await doctor(box)).broken).toEqual(matching([/^settings: yours: .*test\.timeout/]));
});

test('a program that is too old or missing is broken; an agent only if it is the chosen one', async () => {
  const box = emptySandbox();
  const program = (name, script) => {
    rmSync(join(box.bin, name), { force: true });
    box.write(join(box.bin, name), `#!/bin/sh\n${script}\n`);
  };
  program('claude', `echo '${pinned.dependencies['@anthropic-ai/claude-code']} (Claude Code)'`);
  program('codex', 'echo codex-cli 0.1.0');
  program('pi', 'echo "SyntaxError: too new" >&2; exit 1');
  const report = await doctor(box);
  expect(report).toMatchObject({
    ok: true,
    warnings: matching([/codex: 0\.1\.0, and ad was tested with/, /pi: .*too new/]),
  });
  expect(report.fine).toContainEqual(expect.stringMatching(/claude: .* the tested version/));

  program('tmux', '[ "$2" = -V ] && echo tmux 3.2a');
  box.settings('agent = "pi"\n[kinds.fix]\nagent = "gemini"\n');
  expect((await doctor(box)).broken).toEqual(
    matching([/^tmux: 3\.2a is too old/, /gemini: .*not installed/, /pi: .*does not start/]),
  );
});

test('the tested versions are the pinned ones', () => {
  const versions = {
    ...pinned.dependencies,
    'opencode-ai': pinned.optionalDependencies['opencode-linux-x64'],
  };
  for (const { name, packages = [], testedVersion } of ADAPTERS)
    expect(testedVersion, name).toBe(packages.map((each) => versions[each]).find(Boolean));
});
