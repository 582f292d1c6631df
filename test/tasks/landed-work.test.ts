import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addRemote } from '../gates/gits.ts';
import { cannotMount, workplaceOnSmallDisk } from '../support/disk.ts';
import { land, refusal, sh, subjects, testedProject } from '../support/landing.ts';
import { shellTask, workplace } from '../support/setup.ts';

const pruned = async (box) => JSON.parse(await box.ad('prune', '--json')).removed.map(({ name }) => name);

/** Somebody has reverted it, so only the user's word lands it. */
async function landAgain(box, a) {
  await sh(box, a, /(?<=To land it again: ).*/.exec(await refusal(box, 'a'))[0]);
  await land(box, 'a');
}

test.each([
  ['a fix', { other: '' }],
  ['the answer to a conflict', { f: 'main\n' }],
])('%s that is in a merge commit lands', async (_, onMain) => {
  const { box, a } = await testedProject('true', { f: 'old\n' });
  await box.commit(a, { f: 'task\n' }, 'feat: one');
  await box.commit(box.repo, onMain, 'feat: two');
  await sh(box, a, 'git merge --no-commit main || true; echo settled >f; git commit -a --no-edit');
  await box.commit(box.repo, { later: '' }, 'feat: three');
  expect(await land(box, 'a')).toContain('they land as one');
  expect([box.read('f'), await subjects(box, 'main')]).toEqual([
    'settled\n',
    ['feat: one', 'feat: three', 'feat: two', 'chore: start'],
  ]);
});

test.each(['rebase', 'squash', 'merge'])('fixups are folded by the %s strategy', async (strategy) => {
  const { box, a } = await testedProject('true');
  await box.commit(a, { f: '1' }, 'feat: one');
  await box.commit(a, { g: '' }, 'feat: two');
  await box.commit(a, { f: '2' }, 'fixup! feat: one');
  await box.commit(a, { g: '2' }, 'squash! feat: two');
  await land(box, 'a', { strategy, keep: true });
  expect([box.read('f'), await box.git('log', '--format=%B')]).toEqual([
    '2',
    expect.not.stringContaining('!'),
  ]);
  await box.commit(a, { f: '3' }, 'fixup! feat: one');
  expect(await refusal(box, 'a', { strategy })).toContain('names no commit');
});

test('a change of white space after a cherry-picked commit is work', async () => {
  const { box, a } = await testedProject('true');
  await box.commit(a, { 'f.py': 'if a:\n  b\nc\n' }, 'feat: one');
  await sh(box, box.repo, 'git commit --allow-empty -m "chore: move"; git cherry-pick feat/a');
  await box.commit(a, { 'f.py': 'if a:\n  b\n  c\n' }, 'fix: indent');
  expect(await pruned(box)).toEqual([]);
  expect(await box.rows('--git')).toMatchObject([{ conflicts: [] }]);
  await land(box, 'a');
  expect([box.read('f.py'), (await subjects(box, 'main'))[0]]).toEqual(['if a:\n  b\n  c\n', 'fix: indent']);
});

test('a kept task goes on from what it landed, also to take some of that back', async () => {
  const { box, a } = await testedProject('true');
  await box.commit(a, { f: '1', g: '' }, 'feat: one');
  await box.commit(a, { f: '2' }, 'feat: two');
  await land(box, 'a', { strategy: 'squash', keep: true });
  await box.commit(a, { f: '3' }, 'feat: three');
  await land(box, 'a', { strategy: 'squash', keep: true });
  await sh(box, a, 'git rm g; git commit -m "fix: drop it"');
  expect(await pruned(box)).toEqual([]);
  await land(box, 'a', { keep: true });
  expect([box.read('f'), existsSync(join(box.repo, 'g'))]).toEqual(['3', false]);
  expect(await subjects(box, 'main')).toEqual(['fix: drop it', 'feat: three', 'feat: one', 'chore: start']);
  expect(await pruned(box)).toEqual(['a']);
});

test('work that was reverted on the base has not landed', async () => {
  const { box, a } = await testedProject('true');
  await box.commit(a, { f: '1' }, 'feat: one');
  await land(box, 'a', { strategy: 'squash', keep: true });
  await sh(box, box.repo, 'git commit --amend -m "feat: renamed"; git revert --no-edit HEAD');
  expect(await pruned(box)).toEqual([]);
});

test("the repository's own way to merge a file counts", async () => {
  const { box, a } = await testedProject('true', { '.gitattributes': 'NEWS merge=union\n', NEWS: '' });
  await box.commit(a, { NEWS: 'task\n' }, 'docs: one');
  await box.commit(box.repo, { NEWS: 'main\n' }, 'docs: two');
  await land(box, 'a');
  expect([box.read('NEWS'), await box.rows()]).toEqual(['main\ntask\n', []]);
});

test('work goes on top of a fetched upstream, and a divergence is said', async () => {
  const { box, a } = await testedProject('test -e theirs');
  const push = await addRemote(box);
  await box.commit(a, { one: '' }, 'feat: one');
  await push({ theirs: '' });
  await box.git('fetch', '-q');
  expect(await land(box, 'a', { keep: true })).toContain('behind origin/main');
  expect(await box.git('status', '-sb')).toBe('## main...origin/main [ahead 1]');
  await push({ more: '' });
  await box.git('fetch', '-q');
  await box.commit(a, { two: '' }, 'feat: two');
  expect(await land(box, 'a')).toContain('main and origin/main have diverged');
});

test.each([
  ['rebase', 'git rebase side || true'],
  ['merge', 'git merge side || true'],
  ['bisect', 'git bisect start HEAD HEAD~3'],
])('the base does not move during a %s, even one that begins during the tests', async (operation, begin) => {
  const { box, a } = await testedProject(`cd ~/app && ${begin}`);
  await sh(box, box.repo, 'git switch -c side; echo 0 >f; git add f; git commit -m side; git switch main');
  for (const f of ['1', '2', '3']) await box.commit(box.repo, { f }, 'feat: main');
  await box.commit(a, { one: '' }, 'feat: one');
  expect(await refusal(box, 'a')).toContain(`A ${operation} of main is under way`);
});

test('siblings conflict only by their own changes', async () => {
  const lines = (first, last) => ({ f: `${first}\n2\n3\n4\n5\n${last}\n` });
  const { box, a } = await testedProject('true', lines(1, 6));
  await box.commit(a, lines('a', 6), 'feat: a');
  await box.commit(box.repo, lines('main', 6), 'feat: main');
  await box.commit(await shellTask(box, 'b'), lines('main', 'b'), 'feat: b');
  await box.commit(await shellTask(box, 'c'), lines('main', 'c'), 'feat: c');
  const others = (await box.rows('--git')).map(({ name, conflicts }) => [
    name,
    conflicts.map((each) => each.with),
  ]);
  expect(Object.fromEntries(others)).toEqual({ a: ['main'], b: ['c'], c: ['b'] });
});

test.skipIf(cannotMount)(
  'a disk that fills during the fast-forward leaves the primary checkout as it was',
  async () => {
    const { box } = await workplaceOnSmallDisk();
    const small = join(box.repo, 'data');
    await box.commit(box.repo, { 'data/old': 'old', 'data/gone': 'gone', mine: '' }, 'feat: data');
    const a = await shellTask(box, 'a');
    await sh(box, a, 'git rm data/gone');
    await box.commit(
      a,
      { a: '', 'README.md': 'new', 'data/old': 'new', 'data/z/big': 'x'.repeat(200_000) },
      'feat: big',
    );
    await box.must('mount', ['-t', 'tmpfs', '-o', 'size=64k', 'none', small]);
    await sh(box, box.repo, 'git checkout data; echo edited >mine');
    expect(await box.tryAd('merge', 'a')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('as they were'),
    });
    expect(await box.git('status', '-s')).toBe(' M mine');
    await box.must('mount', ['-o', 'remount,size=1m', small]);
    await box.ad('merge', 'a');
    expect([await box.git('status', '-s'), box.read('README.md')]).toEqual([' M mine', 'new']);
    await box.must('umount', [small]);
  },
);

test('commits that were taken off the base come back only if the user says so', async () => {
  const box = await workplace();
  await box.commit(box.repo, { config: '', secret: '' }, 'chore: configure');
  for (const name of ['a', 'b', 'c'])
    await box.commit(await shellTask(box, name), { [name]: '' }, 'feat: add');
  await sh(box, box.repo, 'git commit -q --amend -m "chore: reworded"');
  await land(box, 'c');
  await sh(box, box.repo, 'git reset -q --hard HEAD~; git rm -q secret; git commit -q --amend --no-edit');
  expect(await refusal(box, 'a')).toMatch(/taken off main:\s+\w+ chore: configure/);
  await sh(box, box.worktree('a'), 'git rebase -q --onto main HEAD~');
  await land(box, 'a');
  expect(await box.git('ls-files')).toBe('README.md\na\nconfig');
  await sh(box, box.worktree('b'), 'git rebase -q --force-rebase main');
  await land(box, 'b');
  expect(await box.git('ls-files')).toContain('secret');
});

test('a squash keeps the trailers of every commit, at the end', async () => {
  const { box, a } = await testedProject('true');
  const signed = 'Signed-off-by: Dev <dev@example.com>';
  await box.commit(a, { one: '' }, `feat: one\n\nWhy.\n\n${signed}`);
  await box.commit(a, { two: '' }, `feat: two\n\nBREAKING CHANGE: gone\n${signed}`);
  await land(box, 'a', { strategy: 'squash' });
  expect(await box.git('log', '-1', '--format=%B')).toBe(
    `feat: one\n\nWhy.\n\n* feat: two\n\n${signed}\nBREAKING CHANGE: gone\n`,
  );
});

test('a commit that was force-pushed off the upstream does not come back', async () => {
  const box = await workplace();
  await sh(
    box,
    box.repo,
    `git clone -q . ~/origin; git remote add origin ~/origin; cd ~/origin; touch secret; git add .; git commit -qm "feat: secret"
    cd ~/app; git fetch -q; git branch -qu origin/main`,
  );
  await box.commit(await shellTask(box, 'a', '--base', 'origin/main'), { a: '' }, 'feat: add');
  await sh(box, box.repo, 'git -C ~/origin reset -q --hard HEAD~; git fetch -q');
  expect(await refusal(box, 'a')).toMatch(/taken off main:\s+\w+ feat: secret/);
});

test.each(['git merge -q --squash feat/a; git commit -qm "feat: all"', 'git cherry-pick main..feat/a'])(
  'taking back a part of what was landed by hand is work: %s',
  async (landing) => {
    const { box, a } = await testedProject('true');
    await box.commit(a, { real: 'real' }, 'feat: real');
    await box.commit(a, { debug: 'debug' }, 'feat: debug');
    await box.commit(box.repo, { other: '' }, 'feat: move on');
    await sh(box, box.repo, landing);
    await sh(box, a, 'git rm -q debug; git commit -qm "fix: no debug"');
    expect((await box.tryAd('rm', 'a')).stderr).toContain('unmerged');
    await sh(box, a, /git rebase.*/.exec(await refusal(box, 'a'))[0]);
    await land(box, 'a');
    expect(await box.git('ls-files')).toBe('.ad.toml\nREADME.md\nother\nreal');
    expect([await box.git('log', '-1', '--format=%s'), await box.rows()]).toEqual(['fix: no debug', []]);
  },
);

test('amending what has landed is not taken for landed, and the hint lands the difference', async () => {
  const { box, a } = await testedProject('true');
  await box.commit(a, { real: 'real', secret: 'secret' }, 'feat: add');
  await land(box, 'a', { keep: true, strategy: 'squash' });
  await sh(box, a, 'git rm -q secret; git commit -q --amend --no-edit');
  expect((await box.tryAd('rm', 'a')).stderr).toContain('unmerged');
  await sh(box, a, `${/git reset.*/.exec(await refusal(box, 'a'))[0]} -m "fix: no secret"`);
  await land(box, 'a');
  expect(await box.git('ls-files')).toBe('.ad.toml\nREADME.md\nreal');
});

test("a change that a task tried and backed out is not taken from somebody else's landing", async () => {
  const { box, a } = await testedProject('true', { version: '1' });
  for (const change of [{ version: '2' }, { more: '' }, { version: '1' }])
    await box.commit(a, change, 'feat: try');
  await box.commit(box.repo, { version: '2' }, 'fix: upgrade');
  await sh(box, a, /git merge.*/.exec(await refusal(box, 'a'))[0]);
  await land(box, 'a');
  expect([box.read('version'), box.read('more')]).toEqual(['2', '']);
});

test.each([
  ['has been reworded', 'git commit -q --amend -m "feat: add (#12)"'],
  [
    'has been rebased',
    'git reset -q --hard HEAD~; git commit -q --allow-empty -m "docs: x"; git cherry-pick feat/a',
  ],
])('a kept task takes back work whose commit on the base %s', async (_, rewrite) => {
  const { box, a } = await testedProject('true', { debug: 'off' });
  await box.commit(a, { real: '', debug: 'on' }, 'feat: add');
  await land(box, 'a', { keep: true });
  await sh(box, box.repo, rewrite);
  await box.commit(a, { debug: 'off' }, 'fix: turn debug off');
  expect(await pruned(box)).toEqual([]);
  await land(box, 'a');
  expect([box.read('debug'), (await subjects(box, 'main'))[0]]).toEqual(['off', 'fix: turn debug off']);
});

test('a kept task that takes back work which the base has amended is refused', async () => {
  const { box, a } = await testedProject('true');
  await box.commit(a, { real: '', debug: 'on' }, 'feat: add');
  await land(box, 'a', { keep: true });
  await sh(box, box.repo, 'echo louder >debug; git commit -qa --amend --no-edit');
  await sh(box, a, 'git rm -q debug; git commit -qm "fix: no debug"');
  expect(await pruned(box)).toEqual([]);
  expect(await refusal(box, 'a')).toContain('take some back');
});

test('deleting a file that has landed by a squash, and has been changed since, is a conflict', async () => {
  const { box, a } = await testedProject('true');
  await box.commit(a, { real: '', debug: 'on' }, 'feat: add');
  await land(box, 'a', { keep: true, strategy: 'squash', message: 'feat: all' });
  await box.commit(box.repo, { debug: 'louder' }, 'fix: louder');
  await sh(box, a, 'git rm -q debug; git commit -qm "fix: no debug"');
  expect(await pruned(box)).toEqual([]);
  expect(await refusal(box, 'a')).toMatch(/conflicts with main in:\s+debug/);
});

test.each([
  ['by hand', (box) => sh(box, box.repo, 'git merge -q --squash feat/a; git commit -qm "feat: all"')],
  ['by ad', (box) => land(box, 'a', { keep: true, strategy: 'squash' })],
])(
  'work squashed %s has landed though a part is deleted since, but not once all is reverted',
  async (how, squash) => {
    const { box, a } = await testedProject('true');
    await box.commit(a, { real: 'real' }, 'feat: real');
    await box.commit(a, { debug: 'debug' }, 'feat: debug');
    await squash(box);
    await sh(box, box.repo, 'git rm -q debug; git commit -qm "fix: no debug"');
    expect(await refusal(box, 'a')).toContain('nothing to land');
    await sh(box, box.repo, 'git rm -q real; git commit -qm "revert: all"');
    expect(await pruned(box)).toEqual([]);
    if (how === 'by ad') await landAgain(box, a);
    else await land(box, 'a');
    expect(await box.git('ls-files')).toContain('debug\nreal');
  },
);

test('a landing that was reset off the base lands again whole, with its fix', async () => {
  const { box, a } = await testedProject('true');
  await box.commit(a, { real: 'real', other: 'wrong' }, 'feat: add');
  await land(box, 'a', { keep: true });
  await sh(box, box.repo, 'git reset -q --hard HEAD~');
  await box.commit(a, { other: 'right' }, 'fix: mend');
  await land(box, 'a');
  expect([box.read('real'), box.read('other')]).toEqual(['real', 'right']);
});

test("a squash is not named after the old copy of somebody else's commit", async () => {
  const box = await workplace();
  await box.commit(box.repo, { login: 'login' }, 'feat: add login');
  await box.commit(await shellTask(box, 'a'), { search: '' }, 'fix: repair search');
  await sh(box, box.repo, 'git commit -q --amend -m "feat: add login (#12)"');
  await land(box, 'a', { strategy: 'squash' });
  expect(await box.git('log', '-1', '--format=%B')).toBe('fix: repair search\n');
});

test('landing on the branch of a removed task, as an earlier release left it, says how to go on', async () => {
  const { box, a } = await testedProject('true');
  await box.commit(a, { parent: '' }, 'feat: parent');
  const tip = await box.git('rev-parse', 'feat/a');
  await land(box, 'a');
  await box.git('branch', 'feat/a', tip);
  await box.commit(await shellTask(box, 'b', '--base', 'feat/a'), { child: '' }, 'feat: child');
  await sh(box, box.repo, `${/ad new --branch.*/.exec(await land(box, 'b'))[0]} -d -a shell`);
  await land(box, 'a');
  expect(await box.git('ls-files')).toContain('child\nparent');
});

test.each([
  ['another file', { fix: '' }],
  ['the same file', { feature: 'fixed' }],
])('work that was reverted lands again with its fix, to %s', async (_, fix) => {
  const { box, a } = await testedProject('true');
  await box.commit(a, { feature: 'feature', more: '' }, 'feat: feature');
  await land(box, 'a', { keep: true, strategy: 'squash', message: 'feat: landed' });
  await sh(box, box.repo, 'git revert --no-edit HEAD');
  await box.commit(a, fix, 'fix: the bug');
  const work = await box.git('rev-parse', 'feat/a');
  expect(await box.tryAd('sync')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('reverted') });
  await landAgain(box, a);
  expect(await box.git('diff', '--name-only', 'main', work)).toBe('');
});

test('a commit that is reset away during the tests does not land', async () => {
  const { box, a } = await testedProject('test ! -e debug || git -C ../a reset -q --hard HEAD~');
  await box.commit(a, { real: '' }, 'feat: real');
  await box.commit(a, { debug: '' }, 'feat: debug');
  expect(await land(box, 'a')).toContain('starts again');
  expect(await subjects(box, 'main')).toEqual(['feat: real', 'chore: start']);
});

test('the way back to its branch drops no commit', async () => {
  const { box, a } = await testedProject('true');
  await box.commit(a, { one: '' }, 'feat: one');
  await sh(box, a, 'git checkout -q HEAD~');
  await box.commit(a, { two: '' }, 'feat: two');
  await sh(box, a, (await refusal(box, 'a')).match(/git .*/g).join('\n'));
  await land(box, 'a');
  expect(await box.git('ls-files')).toContain('one\ntwo');
});

test('the copy of .env does not land once the task stops ignoring it, but a file of its own does', async () => {
  const box = await workplace({ '.gitignore': '.env*\n' });
  box.write('.env', 'SECRET=mine\n');
  const a = await shellTask(box, 'a');
  await box.commit(a, { '.gitignore': '' }, 'feat: scaffold');
  await sh(box, a, 'git rm -q .env && git commit -qm "fix: no secret"');
  expect(await refusal(box, 'a')).toMatch(/ignored files.*\n\.env\n/);
  await sh(box, a, 'git reset -q --soft main');
  box.write(join(a, '.env.example'), 'SECRET=\n');
  await land(box, 'a', { message: 'feat: scaffold' });
  expect(box.read('.env.example')).toBe('SECRET=\n');
});
