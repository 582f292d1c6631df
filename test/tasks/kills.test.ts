import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isRunning } from '../../src/host/processes.ts';
import { findProgram } from '../../src/host/programs.ts';
import { shellTask, workplace } from '../support/setup.ts';

const SEED = 1;
const WAYS = fc.sample(fc.tuple(fc.constantFrom('KILL', 'KILL', 'INT'), fc.constantFrom('before', 'after')), {
  seed: SEED,
  numRuns: 200,
});

/** Every call to git or tmux is a step, but for plain look-ups, which leave things as the step before did. At the chosen one, the command that made it is signalled. */
function installTripwire(box) {
  for (const name of ['git', 'tmux']) {
    const script = `#!/bin/sh
real=${findProgram(name)}
case $1 in rev-parse | rev-list | merge-base | ls-tree | ls-files | for-each-ref | log | version) exec $real "$@" ;; esac
[ -n "$TRIP" ] && [ "$PPID" = "$(cat ${box.root}/victim)" ] || exec $real "$@"
set -- $TRIP "$@"; step=$1 signal=$2 when=$3; shift 3
echo $$ >>${box.root}/steps
[ "$(sed -n "$step"p ${box.root}/steps)" = $$ ] || exec $real "$@"
[ $when = before ] || $real "$@" >/dev/null 2>&1
kill -$signal $PPID; exit 130
`;
    box.link(name, box.write(join(box.root, `tripwire-${name}`), script));
  }
}

/** Runs a command once per step, cutting it off there, until it gets through. `check` runs after the next command. */
async function atEveryStep(box, args, { arrange = () => {}, check }) {
  installTripwire(box);
  for (let step = 1; ; step++) {
    await arrange(step);
    box.write(join(box.root, 'steps'), '');
    const trip = [step, ...WAYS[step % WAYS.length]].join(' ');
    await box.run('sh', ['-c', `echo $$ >${box.root}/victim; exec ad "$@"`, 'sh', ...args], {
      env: { TRIP: trip },
    });
    const taken = box.read(join(box.root, 'steps')).split('\n').filter(Boolean).map(Number);
    await expect.poll(() => taken.some(isRunning)).toBe(false);
    const next = await box.tryAd('ls', '--json');
    expect(next.stderr, trip).not.toContain('warning');
    expect(readdirSync(join(box.state, 'journal')), trip).toEqual([]);
    await check(
      JSON.parse(next.stdout).some(({ name, kind }) => name === 'login' && kind),
      trip,
    );
    if (taken.length < step) return expect(step).toBeGreaterThan(5);
  }
}

async function expectNoTrace(box, trip) {
  expect(await box.git('branch', '--list', 'feat/login'), trip).toBe('');
  expect(await box.git('worktree', 'list'), trip).not.toContain('login');
  const left = existsSync(box.worktree('')) ? readdirSync(box.worktree('')) : [];
  expect(
    left.filter((name) => name !== '_landing'),
    trip,
  ).toEqual([]);
}

/** A task with work of every kind, and a way to see that all of it is there. */
async function taskWithWork() {
  const box = await workplace({ '.gitignore': '.env\n' });
  const task = await shellTask(box, 'login');
  await box.commit(task, { committed: 'c' }, 'feat: a');
  box.write(`${task}/staged`, 's');
  await box.git('-C', task, 'add', '.');
  for (const file of ['staged', 'untracked', '.env']) box.write(`${task}/${file}`, file);
  const picture = () =>
    box.must('sh', ['-c', 'git status -sb; git rev-parse HEAD; git diff --cached; cat * .env'], {
      cwd: task,
    });
  return { box, picture, before: await picture() };
}

const LONG = 600_000;

test(
  'new, cut off at any step, leaves a whole task or none',
  async () => {
    const box = await workplace();
    await shellTask(box, 'first').then(() => box.ad('rm', 'first'));
    await atEveryStep(box, ['new', 'login', '-d', '-a', 'shell'], {
      async check(exists, trip) {
        if (exists) {
          expect(await box.git('-C', box.worktree('login'), 'status', '-sb'), trip).toBe('## feat/login');
          expect(existsSync(join(box.repo, '.git/worktrees/login/ad-task')), trip).toBe(true);
          await box.ad('rm', 'login');
        }
        await expectNoTrace(box, trip);
        expect(await box.windows(), trip).not.toContain('login');
      },
    });
  },
  LONG,
);

test(
  'rm, cut off at any step, loses nothing',
  async () => {
    const { box, picture, before } = await taskWithWork();
    await atEveryStep(box, ['rm', '--force', 'login'], {
      async check(exists, trip) {
        if (!exists) await expectNoTrace(box, trip).then(() => box.ad('undo', 'login'));
        expect(await picture(), trip).toBe(before);
      },
    });
  },
  LONG,
);

test(
  'undo, cut off at any step, loses nothing',
  async () => {
    const { box, picture, before } = await taskWithWork();
    await atEveryStep(box, ['undo', 'login'], {
      arrange: () => box.ad('rm', '--force', 'login'),
      async check(exists, trip) {
        if (!exists) await expectNoTrace(box, trip).then(() => box.ad('undo', 'login'));
        expect(await picture(), trip).toBe(before);
      },
    });
  },
  LONG,
);

test(
  'merge, cut off at any step, lands all or nothing',
  async () => {
    const box = await workplace({ '.ad.toml': '[test]\ncommand = "test -e login"\n' });
    await box.ad('trust');
    await box.commit(await shellTask(box, 'login'), { login: 'l' }, 'feat: add login');
    await box.commit(box.repo, { other: 'o' }, 'feat: move on');
    const [base, tip] = (await box.git('rev-parse', 'main', 'feat/login')).split('\n');
    await atEveryStep(box, ['merge', 'login'], {
      // So that every run takes the same steps.
      arrange: () => rmSync(join(box.repo, '.git/ad/passes'), { recursive: true, force: true }),
      async check(exists, trip) {
        expect(await box.git('status', '-s'), trip).toBe('');
        if (!exists) {
          expect(await box.git('log', '-2', '--format=%s'), trip).toBe('feat: add login\nfeat: move on');
          await expectNoTrace(box, trip);
          await box.ad('undo', 'login');
        }
        expect(await box.git('rev-parse', 'feat/login'), trip).toBe(tip);
        await box.git('reset', '-q', '--hard', base);
      },
    });
  },
  LONG,
);

test('a worktree that git was killed in the middle of making is taken back', async () => {
  const box = await workplace({ '.gitattributes': 'slow filter=trip\n', slow: 's' });
  // The filter runs during the checkout, and ends every process of the command.
  await box.git('config', 'filter.trip.smudge', 'kill -KILL 0');
  await box.run('ad', ['new', 'login', '-d'], { detached: true });
  expect(await box.git('worktree', 'list', '--porcelain')).toContain('locked initializing');
  await box.git('config', '--unset', 'filter.trip.smudge');
  await expect.poll(async () => (await box.tryAd('ls')).stderr).toContain('taken back');
  await expectNoTrace(box);
  await shellTask(box, 'login');
});

test('twenty tasks made at once from a remote base all succeed', async () => {
  const box = await workplace();
  await box.git('remote', 'add', 'origin', box.repo);
  await box.git('fetch', '-q');
  const names = Array.from({ length: 20 }, (_, index) => `task-${index}`);
  await Promise.all(names.map((name) => shellTask(box, name, '--base', 'origin/main')));
  expect((await box.rows()).map(({ name }) => name).sort()).toEqual(names.sort());
  expect((await box.git('branch', '--list', 'feat/*')).split('\n')).toHaveLength(20);
});
