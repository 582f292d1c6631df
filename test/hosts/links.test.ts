import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/host/programs.ts';
import { newsSchema } from '../../src/hosts/messages.ts';
import { sessionHere } from '../../src/hosts/mirror.ts';
import { blankSession } from '../../src/sessions/record.ts';
import { startHost, withHost } from '../support/hosts.ts';
import { eventually, subjects } from '../support/landing.ts';
import { workplace } from '../support/setup.ts';
import { committing } from '../support/worker.ts';

const codeOf = async (box, ...args) =>
  JSON.parse((await box.tryAd(...args, '--json')).stderr.split('\n').at(-1)).error.code;
const isOnline = (box, name) => eventually(() => box.row(name)).toMatchObject({ offline_since: null });
const isOffline = (box, name) =>
  eventually(() => box.row(name)).toMatchObject({ offline_since: expect.any(String) });

test('a frozen host keeps its rows, fails its commands, and misses no event; after a reboot its tasks are restored', async () => {
  const { box, host, start } = await withHost();
  await start('a', 'true');
  host.write(join(host.home, 'hold-a'), '');
  await box.ad('send', 'a', committing('late'));
  await eventually(() => box.row('a')).toMatchObject({ state: 'running' });
  await host.signalAll('SIGSTOP');
  await host.must('rm', [join(host.home, 'hold-a')]);
  expect(await codeOf(box, 'tail', 'a')).toBe('host_unreachable');
  await isOffline(box, 'a');
  expect(await box.row('a')).toMatchObject({ state: 'running' });
  await box.ad('merge', 'a', '--auto');
  expect((await box.row('a')).landing.reason).toBe('far is offline');
  await box.ad('merge', 'a', '--no-auto');

  await host.signalAll('SIGCONT');
  await eventually(() => box.row('a')).toMatchObject({ state: 'idle_prompt', offline_since: null });
  // A state is shown as soon as its hook has run, and logged once the host's watcher has read that.
  const turns = async () =>
    JSON.parse(`[${(await box.ad('log', '--json')).split('\n').join()}]`)
      .flat()
      .flatMap(({ type, turn }) => (type === 'turn' ? turn : []));
  await eventually(turns).toEqual([1, 2]);

  const { pane } = JSON.parse(await box.ad('open', 'a', '--json'));
  await eventually(() => box.screen(pane)).toContain('agent: ready');
  await host.crash();
  await host.up();
  await eventually(() => box.screen(pane)).toContain('ad restore');
  await eventually(() => box.ad('ls')).toContain('run ad restore');
  await box.ad('restart', 'a');
  await eventually(() => box.row('a')).toMatchObject({ alive: true });
});

test('a refused key is offered once, and a changed host key is never taken', async () => {
  const { box, host, start } = await withHost();
  await start('a', 'true');
  renameSync(host.authorized, `${host.authorized}.away`);
  await host.down();
  await host.up();
  await eventually(() => box.read(join(box.state, 'hosts/far.json'))).toContain('refused your key');
  const tries = () => host.log.match(/authenticating user/g)?.length ?? 0;
  await eventually(tries).toBe(1);
  await sleep(5000);
  expect(tries()).toBe(1);
  renameSync(`${host.authorized}.away`, host.authorized);
  expect(await box.ad('host', 'ls')).toContain('online');
  await isOnline(box, 'a');

  await host.down();
  await host.must('sh', ['-c', 'rm host.key*; ssh-keygen -q -t ed25519 -N "" -f host.key'], {
    cwd: host.root,
  });
  await host.up();
  expect(await codeOf(box, 'send', 'a', 'true')).toBe('host_refused');
  await box.must('chmod', ['700', box.state]);
  const faults = (await box.tryAd('doctor')).stdout.match(/^broken.*/gm);
  expect(faults).toEqual([expect.stringContaining('its host key is unknown or has changed')]);
});

/** The host carries out the next such call, and its answer never arrives. */
function loseAnswerTo(host, call) {
  const login = host.read(host.login);
  const real = host.write(join(host.root, 'real-login'), login);
  host.write(
    host.login,
    `#!/bin/sh
case $SSH_ORIGINAL_COMMAND in *"serve call"*) ;; *) exec ${real} ;; esac
IFS= read -r request
case $request in '{"name":"${call}"'*) cp ${real} $0.new; mv $0.new $0; printf '%s\\n' "$request" | ${real} >/dev/null; exit 255 ;; esac
printf '%s\\n' "$request" | ${real}
`,
  );
}

test('a cut in new, move, merge or rm loses nothing, and does nothing twice', async () => {
  const { box, host } = await withHost();
  loseAnswerTo(host, 'adopt');
  expect((await box.tryAd('new', 'a', '--host', 'far', '-d', '-p', committing('a'))).stderr).toContain(
    'may have started there',
  );
  await eventually(() => box.row('a')).toMatchObject({ state: 'idle_prompt', alive: true });
  expect(host.read(join(host.home, 'started'))).toBe('a from-profile\n');

  host.write(host.worktree('a', 'loose'), 'x');
  loseAnswerTo(host, 'pack');
  expect(await codeOf(box, 'move', 'a', 'local')).toBe('host_unreachable');
  await box.ad('move', 'a', 'local');
  await box.ad('wait', 'a');
  loseAnswerTo(host, 'adopt');
  expect((await box.tryAd('move', 'a', 'far')).stderr).toContain('a is whole on this machine');
  box.write(box.worktree('a', 'later'), 'x');
  await box.ad('move', 'a', 'far');
  await eventually(() => box.row('a')).toMatchObject({ state: 'idle_prompt', alive: true });

  loseAnswerTo(host, 'commit');
  expect(await codeOf(box, 'merge', 'a', '-m', 'feat: rest')).toBe('host_unreachable');
  loseAnswerTo(host, 'remove');
  expect((await box.tryAd('merge', 'a', '-m', 'feat: rest')).stderr).toContain('has landed, and is kept');
  await eventually(() => box.ad('ls')).toContain('far does not have it');
  await box.ad('rm', 'a');
  expect(await subjects(box, 'main')).toEqual(['feat: rest', 'feat: a', 'chore: start']);
  expect(await box.git('ls-tree', '--name-only', 'main')).toBe('README.md\na\nlater\nloose');
});

test('a host is told what it lacks, takes a Node from nvm, and follows an upgrade with its agents running', async () => {
  const box = await workplace();
  const host = await startHost(box, 'far');
  box.settings('# Mine\r\nagent = "shell"');
  host.write(join(host.home, 'old/tmux'), '#!/bin/sh\necho tmux 2.9\n');
  await host.must(
    'sh',
    ['-c', 'mkdir -p .nvm/versions/node/v22/bin && mv "$0/node" .nvm/versions/node/v22/bin', host.bin],
    { cwd: host.home },
  );
  expect((await box.tryAd('host', 'add', 'far', '--path', '~/old')).stderr).toMatch(
    /lacks.*\n\s+tmux: 2.9 is too old/,
  );
  await box.ad('host', 'add', 'far');
  expect(box.read(join(box.state, 'settings.toml'))).toBe(
    '# Mine\r\nagent = "shell"\r\n[hosts.far]\r\ndestination = "far"\r\n',
  );
  await box.ad('new', 'a', '--host', 'far', '-d');
  await box.ad('send', 'a', 'mark=kept');

  const builds = () => readdirSync(host.place).filter((name) => name.startsWith('ad-'));
  const [before] = builds();
  // A host's PATH is part of its build.
  box.settings(`${box.read(join(box.state, 'settings.toml'))}path = "/opt/more"\r\n`);
  // A second copy would take the first away from whoever is using it.
  box.write(join(box.bin, 'tar'), '#!/bin/sh\necho copied >>~/copies; sleep 1; exec /usr/bin/tar "$@"\n');
  await Promise.all([box.ad('send', 'a', 'touch $mark'), box.ad('tail', 'a')]);
  expect(box.read(join(box.home, 'copies'))).toBe('copied\n');
  await eventually(() => existsSync(host.worktree('a', 'kept'))).toBe(true);
  await eventually(builds).toEqual([expect.not.stringContaining(before)]);
});

test("a host's session names nothing here, and its times are set by this clock", () => {
  const HOUR = 3_600_000;
  const session = {
    ...blankSession('s', 10 * HOUR),
    ...{
      task_id: 't',
      dialog: null,
      pid: 1,
      conversation: '/etc/passwd',
      directory: '/',
      title: '\x1b]0;x\x07hi',
    },
    ...{ tmux_pane_id: '%0', launch: { program: 'rm', lead: [], args: [], env: {} } },
  };
  const [said] = newsSchema.parse({ now: 0, sessions: [session] }).sessions;
  const mirrored = sessionHere('far', said, -HOUR);
  expect(mirrored).toMatchObject({
    ...{
      session_id: 's@far',
      pid: null,
      conversation: null,
      directory: null,
      tmux_pane_id: null,
      launch: null,
    },
    ...{ title: 'hi', since: new Date(9 * HOUR).toISOString() },
  });
  expect(sessionHere('far', { ...said, title: 'other' }, 5, mirrored).since).toBe(mirrored.since);
  expect(newsSchema.safeParse({ now: 0, sessions: [{ ...session, session_id: '../x' }] }).success).toBe(
    false,
  );
});

test('a row says that its host lacks the task only if that is so, however slow git is there', async () => {
  const { box, host, start } = await withHost();
  await start('a', 'true');
  await eventually(() => box.ad('ls', '--git')).toContain('untouched');
  // Only the look at how tasks stand waits, so that what it last said gets old.
  const git = findProgram('git');
  rmSync(join(host.bin, 'git'));
  host.write(
    join(host.bin, 'git'),
    `#!/bin/sh\ncase "$PWD $*" in */a\\ *status*) touch ~/asked; while test -e ~/slow; do sleep 0.1; done; esac\nexec ${git} "$@"\n`,
  );
  const slow = host.write(join(host.home, 'slow'), '');
  await eventually(() => existsSync(join(host.home, 'asked'))).toBe(true);
  await start('b', 'true');
  await eventually(() => box.row('b')).toMatchObject({ state: 'idle_prompt' });
  expect(await box.ad('ls')).not.toContain('does not have it');
  rmSync(slow);
  rmSync(join(host.place, 'state', 'tasks', readdirSync(join(host.place, 'state', 'tasks'))[0]));
  await eventually(() => box.ad('ls')).toContain('far does not have it');
});

test('a task that could not be thrown away while its host was down does not land by itself afterwards', async () => {
  const { box, host, start } = await withHost();
  await start('a', committing('a'));
  await host.down();
  await isOffline(box, 'a');
  await box.ad('merge', 'a', '--auto');
  expect(await codeOf(box, 'rm', '--force', 'a')).toBe('host_unreachable');
  expect((await box.row('a')).landing).toBeNull();
});
