import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { prune } from '../../src/app/remove.ts';
import { sync } from '../../src/app/sync.ts';
import { addRemote } from '../gates/gits.ts';
import { contextIn } from '../support/context.ts';
import { addOrigin } from '../support/github-server.ts';
import { eventually, land, refusal, sh, subjects, taskWith } from '../support/landing.ts';
import { workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';

async function shared(command = 'test ! -e broken', files = {}) {
  const box = await workplace(files);
  box.settings(`[test]\ncommand = '''${command}'''\n`);
  const teammate = await addRemote(box);
  const remote = join(box.root, 'remote.git');
  return { box, teammate, remote, pushed: () => box.git('-C', remote, 'log', '--format=%s', 'main') };
}

test('--push builds on what a teammate has pushed, also during the tests', async () => {
  const pushOnce =
    'test -e late || (cd ~/../other && touch late && git add . && git commit -qm "feat: late" && git push -q)';
  const { box, teammate, pushed } = await shared(pushOnce);
  await taskWith(box, 'a', { a: '' });
  await teammate({ theirs: '' });
  expect(await land(box, 'a', { push: true })).toContain('origin/main moved during the tests');
  expect(await pushed()).toBe('feat: a\nfeat: late\nfeat: theirs\nchore: start');
  expect(await box.git('status', '-sb')).toBe('## main...origin/main');
});

test('a push that is rejected moves nothing, and the pre-push hook has its say', async () => {
  const { box, remote, pushed } = await shared();
  box.write('.git/hooks/pre-push', '#!/bin/sh\n! cat "$HOME/veto" 2>/dev/null && test -e README.md\n');
  const a = await taskWith(box, 'a', { a: '' });
  const hook = box.write(join(remote, 'hooks/pre-receive'), '#!/bin/sh\necho protected branch; exit 1\n');
  expect(await refusal(box, 'a', { push: true })).toContain('protected branch');
  await sh(box, box.repo, `rm ${hook}; echo not today >~/veto`);
  expect(await refusal(box, 'a', { push: true })).toContain('not today');
  expect([existsSync(a), await pushed()]).toEqual([true, 'chore: start']);
});

test('a base that has diverged is never forced, and --no-push overrides the setting', async () => {
  const { box, teammate, pushed } = await shared();
  box.settings('merge.push = true');
  await taskWith(box, 'a', { a: '' });
  await teammate({ theirs: '' });
  await box.commit(box.repo, { mine: '' }, 'feat: mine');
  expect(await refusal(box, 'a')).toContain('main and origin/main have diverged');
  expect(await box.ad('land', 'a', '--no-push')).toMatch(/^a landed on main as \w+$/);
  expect(await pushed()).toBe('feat: theirs\nchore: start');
});

test('a commit that was forced off the remote is not pushed back', async () => {
  const { box, teammate, remote, pushed } = await shared();
  await teammate({ secret: '' });
  await box.git('pull', '-q');
  const a = await taskWith(box, 'a', { a: '' });
  await box.git('-C', remote, 'update-ref', 'refs/heads/main', 'main~');
  for (const place of [box.repo, a])
    await sh(box, place, /git rebase --onto.*/.exec(await refusal(box, 'a', { push: true }))[0]);
  await land(box, 'a', { push: true });
  expect(await pushed()).toBe('feat: a\nchore: start');
});

test('work that is pushed has landed, though an edit keeps the local base behind', async () => {
  const { box, pushed } = await shared();
  await taskWith(box, 'a', { 'README.md': 'new\n' });
  box.write('README.md', 'mine\n');
  expect(await land(box, 'a', { push: true })).toMatch(
    /has been pushed, but main here stays behind[\s\S]*ad sync/,
  );
  expect([await pushed(), box.read('README.md'), await box.rows()]).toEqual([
    'feat: a\nchore: start',
    'mine\n',
    [],
  ]);
});

test('-m commits what is uncommitted, and is the message of a squash', async () => {
  const { box } = await shared('test -e new');
  const a = await taskWith(box, 'a', { a: '' });
  box.write(join(a, 'new'), '');
  const message = 'feat: all of it\n\n# $(id) is text';
  await land(box, 'a', { message, dryRun: true });
  expect(await refusal(box, 'a', { message: 'stuff' })).toContain('does not follow');
  await sh(box, box.repo, 'git config commit.gpgSign true; git config gpg.program false');
  expect(await refusal(box, 'a', { message })).toContain('git refused to commit');
  expect(await box.git('-C', a, 'status', '-s')).toBe('?? new');

  await box.git('config', 'commit.gpgSign', 'false');
  await land(box, 'a', { message, strategy: 'squash' });
  expect(await box.git('log', '--format=%B', 'main~..main')).toBe(`${message}\n`);
  expect(await box.git('ls-files')).toBe('README.md\na\nnew');
});

test('-m refuses a conflict that a stash has left', async () => {
  const { box } = await shared();
  const a = await taskWith(box, 'a', { a: 'one' });
  await sh(
    box,
    a,
    'echo two >a; git stash -q; echo three >a; git commit -qam "feat: three"; git stash pop || true',
  );
  expect(await refusal(box, 'a', { message: 'feat: all' })).toMatch(/not resolved:\s+UU a/);
});

test('a task that began on a commit which the base has since rebased has not landed, and is synced', async () => {
  const { box, teammate } = await shared();
  await box.git('remote', 'set-url', 'origin', '../../remote.git');
  await box.commit(box.repo, { mine: '' }, 'feat: mine');
  await taskWith(box, 'empty');
  await teammate({ theirs: '' });
  await sh(box, box.repo, 'git pull -q --rebase');
  expect((await prune(contextIn(box), {})).removed).toEqual([]);
  expect(await sync(contextIn(box), {})).toMatchObject({
    bases: [{ outcome: 'current' }],
    tasks: [{ outcome: 'rebased' }],
  });
  expect(await box.git('rev-parse', 'feat/empty')).toBe(await box.git('rev-parse', 'main'));
});

test('sync moves the base, rebases the tasks that it can, and names the rest', async () => {
  const { box, teammate } = await shared(undefined, { '.gitignore': '.env\n' });
  const clean = await taskWith(box, 'clean', { clean: '' });
  await sh(box, clean, 'echo more >clean; git commit -qa --fixup HEAD');
  await taskWith(box, 'untouched');
  await taskWith(box, 'clash', { theirs: 'mine' });
  box.write(join(await taskWith(box, 'dirty', { dirty: '' }), 'draft'), '');
  box.write(join(await taskWith(box, 'ignoring', { ignoring: '' }), '.env'), 'secret');
  await (await agentTask(box, 'busy')).fire('UserPromptSubmit');
  await teammate({ theirs: 'theirs', '.gitignore': '', '.env': 'shared' });
  const leftAlone = () =>
    box.git('rev-parse', ...['clash', 'dirty', 'ignoring', 'busy'].map((name) => `feat/${name}`));
  const before = await leftAlone();

  const { stdout, stderr, exitCode } = await box.tryAd('sync');
  expect(stdout.split('\n')).toEqual([
    'main is fast-forwarded',
    'clean is rebased onto main',
    'untouched is rebased onto main',
    'clash is as it was',
    'dirty is skipped: it has uncommitted work',
    'ignoring is as it was',
    'busy is skipped: its agent is busy',
  ]);
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/clash conflicts with main in:\s+theirs/)]);
  expect(await subjects(box, 'feat/clean')).toEqual([
    'fixup! feat: clean',
    'feat: clean',
    'feat: theirs',
    'chore: start',
  ]);
  expect(await box.git('-C', clean, 'status', '-sb')).toBe('## feat/clean');
  expect([await leftAlone(), box.read(box.worktree('ignoring', '.env'))]).toEqual([before, 'secret']);
  expect(box.read('theirs')).toBe('theirs');
});

test('sync keeps a fix that is in a merge commit, and goes on without the remote', async () => {
  const { box, remote } = await shared();
  const a = await taskWith(box, 'a', { a: '' });
  await box.commit(box.repo, { one: '' }, 'feat: one');
  await sh(box, a, 'git merge --no-commit main; echo fixed >a; git commit -a --no-edit');
  await box.commit(box.repo, { two: '' }, 'feat: two');
  await box.must('rm', ['-r', remote]);
  expect(await sync(contextIn(box), {})).toMatchObject({
    bases: [{ outcome: 'failed', error: { code: 'remote_failed' } }],
    tasks: [{ outcome: 'rebased' }],
  });
  expect([box.read(join(a, 'a')), existsSync(join(a, 'two'))]).toEqual(['fixed\n', true]);
});

test('a process that a hook leaves running holds up neither a push nor the next landing', async () => {
  const box = await workplace();
  await addOrigin(box);
  // It ends with the sandbox.
  const hook = `#!/bin/sh\nwhile [ -d ${box.home} ]; do sleep 0.2; done &\n`;
  for (const name of ['post-merge', 'pre-push']) box.write(join('.git/hooks', name), hook);
  for (const name of ['one', 'two']) await taskWith(box, name, { [name]: name });
  await box.ad('merge', 'one', '--push');
  await box.ad('merge', 'two', '--push', '--auto');
  await eventually(() => box.rows()).toEqual([]);
});

test('a push that makes the base anew, or that a second address refuses, is told of', async () => {
  const { box, remote } = await shared();
  await taskWith(box, 'a', { a: '' });
  await box.git('-C', remote, 'update-ref', '-d', 'refs/heads/main');
  for (const url of [remote, join(box.root, 'missing.git')])
    await box.git('remote', 'set-url', '--add', '--push', 'origin', url);
  const said = await land(box, 'a', { push: true });
  expect(said).toContain('origin has no branch main, so the push makes it.');
  expect(said).toMatch(/origin has the work, though git failed:[\s\S]*missing\.git/);
});
