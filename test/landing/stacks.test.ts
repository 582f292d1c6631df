import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sync } from '../../src/app/sync.ts';
import { onBehalfOf } from '../../src/host/caller.ts';
import { withTaskLock } from '../../src/tasks/lock.ts';
import { loadTasks } from '../../src/tasks/record.ts';
import { addRemote } from '../gates/gits.ts';
import { contextIn } from '../support/context.ts';
import { eventually, land, refusal, sh, stack, subjects, taskWith } from '../support/landing.ts';
import { workplace } from '../support/setup.ts';
import { openTerminal } from '../support/terminal.ts';

const branches = (box) => box.git('branch', '--format=%(refname:short)', '--list', 'feat/*');

test.each(['rebase', 'squash', 'merge'])('a stack follows a parent that lands by %s', async (strategy) => {
  const { box } = await stack();
  await taskWith(box, 'top', { top: '' }, { base: 'feat/child' });
  await box.commit(box.repo, { other: '' }, 'feat: other');
  expect(await box.row('child')).toMatchObject({ base: 'feat/parent', parent: 'parent' });
  await land(box, 'parent', { strategy });
  expect(await box.row('child')).toMatchObject({ base: 'main', parent: null });
  expect(await subjects(box, 'main..feat/top')).toEqual(['feat: top', 'feat: child']);
  expect([await branches(box), await subjects(box, 'feat/child..feat/top')]).toEqual([
    'feat/child\nfeat/top',
    ['feat: top'],
  ]);
});

test('a child that is dirty is moved when it no longer is', async () => {
  const { box, child } = await stack();
  box.write(join(child, 'draft'), 'draft');
  expect(await box.ad('ls')).toMatch(/child .*on parent/);
  expect(await land(box, 'parent', { strategy: 'squash' })).toContain('child will be moved onto main once');
  expect(await box.ad('ls')).toMatch(/child .*to be moved onto main/);
  expect(await refusal(box, 'child')).toContain('uncommitted');
  await box.commit(child, {}, 'feat: draft');
  await eventually(() => branches(box)).toBe('feat/child');
  expect(await subjects(box, 'main..feat/child')).toEqual(['feat: draft', 'feat: child']);
});

test('a child leaves behind what its parent has amended away, and a conflict has a way on', async () => {
  const { box, parent, child } = await stack();
  await sh(box, parent, 'echo amended >file; git commit -qa --amend --no-edit');
  expect(await box.ad('diff', 'child')).toMatch(/-two\n\+three/);
  await land(box, 'parent');
  const [command] = /git rebase --onto.*/.exec(await refusal(box, 'child'));
  await sh(box, child, `${command} || { echo settled >file; git add .; git rebase --continue; }`);
  await land(box, 'child');
  expect(await subjects(box)).toEqual(['feat: child', 'fix: parent', 'feat: parent', 'chore: start']);
  expect([box.read('file'), await branches(box)]).toEqual(['settled\n', '']);
});

test('sync carries a stack along, and moves a child whose parent was squashed upstream', async () => {
  const { box } = await stack();
  const teammate = await addRemote(box);
  await teammate({ theirs: '' });
  await sync(contextIn(box), { refs: ['parent'] });
  expect(await subjects(box, 'feat/child')).toEqual([
    'feat: child',
    'fix: parent',
    'feat: parent',
    'feat: theirs',
    'chore: start',
  ]);
  await teammate({ file: 'two\n' });
  expect((await sync(contextIn(box), {})).tasks).toMatchObject([
    { name: 'parent', outcome: 'skipped' },
    { name: 'child', outcome: 'rebased', base: 'main' },
  ]);
  expect(await subjects(box, 'main..feat/child')).toEqual(['feat: child']);
});

test('the picker says where a child will land, and that a parked parent needs the user', async () => {
  const { box } = await stack();
  await box.ad('park', 'parent');
  const picker = await openTerminal(box, ['ad', 'pick']);
  await eventually(picker.screen).toMatch(/child[\s\S]*m merge/);
  await picker.press('m');
  await eventually(picker.screen).toMatch(/once the parent has: child[\s\S]*Merge child into main/);
  await picker.press('y');
  await eventually(picker.screen).toMatch(/child\s+stuck.*is parked/);
});

test('a long-lived branch that a task has taken up stays the base of others', async () => {
  const box = await workplace();
  await box.git('branch', 'next');
  await taskWith(box, 'next', { next: '' }, { branch: 'next' });
  await taskWith(box, 'a', { a: '' }, { base: 'next' });
  await land(box, 'next');
  expect(await box.row('a')).toMatchObject({ base: 'next', parent: null });
});

test.each([
  ['To leave them out', 'README.md\nkept\nown'],
  ['To keep them', 'README.md\ndropped\nkept\nown'],
])('a commit that a parent has dropped is neither lost nor landed unasked: %s', async (way, files) => {
  const box = await workplace();
  const parent = await taskWith(box, 'parent', { kept: '' });
  await box.commit(parent, { dropped: '' }, 'feat: dropped');
  const child = await taskWith(box, 'child', { own: '' }, { base: 'parent' });
  await sh(box, parent, 'git reset -q --hard HEAD~');
  expect(await land(box, 'parent')).toMatch(/child cannot be moved.*feat: dropped/s);
  const [command] = new RegExp(`(?<=${way}.*: )git .*`).exec(await refusal(box, 'child'));
  await sh(box, child, `GIT_COMMITTER_DATE='1000000000 +0000' ${command}`);
  await land(box, 'child');
  expect(await box.git('ls-tree', '--name-only', 'main')).toBe(files);
});

test.each([
  ['leave them out', 'README.md\nkept\nnews\nown'],
  ['keep them', 'README.md\ndropped\nkept\nnews\nown'],
])('nor is the copy of one that a child has from a rebase by hand: %s', async (way, files) => {
  const box = await workplace();
  const parent = await taskWith(box, 'parent', { kept: '1' });
  await box.commit(parent, { dropped: '2' }, 'feat: dropped');
  const child = await taskWith(box, 'child', { own: '3' }, { base: 'parent' });
  await box.commit(box.repo, { news: '4' }, 'feat: news');
  await sh(box, child, 'git rebase -q main');
  await sh(box, parent, 'git reset -q --hard HEAD~');
  expect(await land(box, 'parent')).toMatch(/child cannot be moved.*feat: dropped/s);
  const [command] = new RegExp(`(?<=${way}.*: )git .*`).exec(await refusal(box, 'child'));
  await sh(box, child, command);
  await land(box, 'child');
  expect(await box.git('ls-tree', '--name-only', 'main')).toBe(files);
});

test('a child that waits to land notices that its parent was merged by hand', async () => {
  const box = await workplace();
  await taskWith(box, 'parent', { first: '1' });
  await taskWith(box, 'child', { own: '2' }, { base: 'parent' });
  await box.ad('merge', 'child', '--auto');
  expect((await box.row('child')).landing.reason).toBe('parent must land first');
  await sh(box, box.repo, 'git merge -q --squash feat/parent && git commit -qm "feat: by hand"');
  await eventually(() => box.git('log', '--format=%s', 'main')).toBe(
    'feat: child\nfeat: by hand\nchore: start',
  );
});

test('a child that another command has at that moment is moved right afterwards', async () => {
  const { box, child } = await stack();
  box.write(join(child, 'draft'), '');
  await land(box, 'parent', { strategy: 'squash' });
  await onBehalfOf(contextIn(box), () =>
    withTaskLock(loadTasks(() => {})[0], 'test', async () => {
      await sh(box, child, 'rm draft');
      await expect.poll(() => box.jobs(), { interval: 10 }).not.toEqual([]);
      await expect.poll(() => box.jobs()).toEqual([]);
    }),
  );
  await expect.poll(() => branches(box), { timeout: 60_000 }).toBe('feat/child');
});

test("a child's bump of a submodule is no uncommitted work of the parent that it lands on", async () => {
  const box = await workplace();
  const library = join(box.home, 'library');
  await box.git('config', '--global', 'protocol.file.allow', 'always');
  await box.initRepo({}, library);
  await sh(box, box.repo, `git submodule -q add ${library} sub && git commit -qm 'feat: sub'`);
  const parent = await taskWith(box, 'parent', { parent: 'x' });
  const child = await taskWith(box, 'child', { child: 'x' }, { base: 'parent' });
  await sh(box, parent, 'git submodule -q update --init');
  await box.commit(library, { more: 'x' }, 'feat: more');
  await sh(box, child, `git submodule -q update --init --remote && git commit -qam 'feat: bump'`);
  await land(box, 'child');
  expect(await sh(box, parent, 'git status --short; cat sub/more')).toBe('x');
});
