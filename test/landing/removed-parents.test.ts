import { expect, test } from 'vitest';
import { remove } from '../../src/app/remove.ts';
import { sync } from '../../src/app/sync.ts';
import { undo } from '../../src/app/undo.ts';
import { contextIn } from '../support/context.ts';
import { land, refusal, sh, stack, subjects, taskWith } from '../support/landing.ts';
import { workplace } from '../support/setup.ts';

const throwAway = (box, ref) => remove(contextIn(box), { ref, force: true });

test('the child of a parent that is thrown away can land, but not by itself', async () => {
  const { box } = await stack();
  await box.ad('merge', '--auto', 'child');
  expect((await box.row('child')).landing).toEqual({
    step: 'waiting',
    attempts: 0,
    reason: 'parent must land first',
  });
  const context = contextIn(box);
  await remove(context, { ref: 'parent', force: true });
  expect(context.said.join()).toContain('child now lands on main, with the 2 commits of parent');
  expect(await box.row('child')).toMatchObject({ base: 'main', landing: { step: 'stopped' } });
  await land(box, 'child');
  expect([box.read('file'), await box.git('branch', '--list', 'feat/*')]).toEqual(['three\n', '']);
});

test('a child that has landed on a parent that is thrown away is not told to drop its own commits', async () => {
  const { box } = await stack();
  await land(box, 'child', { keep: true });
  const { stderr } = await box.tryAd('rm', '--force', 'parent');
  expect(stderr).toContain('Its own earlier work is among them');
  expect(stderr).not.toContain('--onto');
});

test.each([
  ['is thrown away', (box) => throwAway(box, 'parent')],
  [
    'gives way to a namesake',
    async (box) => {
      await throwAway(box, 'parent');
      await taskWith(box, 'parent', { other: '' });
    },
  ],
  [
    'drops a commit and lands',
    async (box, parent) => {
      await sh(box, parent, 'git reset -q --hard HEAD~');
      await land(box, 'parent', { strategy: 'squash' });
    },
  ],
])('a child that is away while its parent %s lands none of that unasked', async (_, befall) => {
  const box = await workplace();
  const parent = await taskWith(box, 'parent', { first: '' });
  await box.commit(parent, { unwanted: '' }, 'feat: unwanted');
  const child = await taskWith(box, 'child', { own: '' }, { base: 'parent' });
  await throwAway(box, 'child');
  await befall(box, parent);
  await undo(contextIn(box), { name: 'child' });
  const synced = await sync(contextIn(box), { refs: ['child'] });
  expect(synced.tasks).toMatchObject([{ outcome: 'failed', error: { code: 'base_rewritten' } }]);
  expect(await box.rows('--git')).toContainEqual(
    expect.objectContaining({
      name: 'child',
      not_ready_because: 'it has commits that its parent has dropped',
    }),
  );
  const said = await refusal(box, 'child');
  expect(said).toContain('feat: unwanted');
  await sh(box, child, /git rebase --onto .*/.exec(said)[0]);
  const { base } = await box.row('child');
  await land(box, 'child');
  expect(await subjects(box, base)).not.toContain('feat: unwanted');
  expect(await subjects(box, base)).toContain('feat: child');
});

test('a child that had landed on a parent that is then thrown away does not bring that back', async () => {
  const { box } = await stack();
  await land(box, 'child');
  await throwAway(box, 'parent');
  await undo(contextIn(box), { name: 'child' });
  expect(await refusal(box, 'child')).toContain('fix: parent');
});

test.each(['squash', 'rebase'])(
  'a child that is away while its parent lands by %s lands its own work',
  async (strategy) => {
    const { box } = await stack();
    await throwAway(box, 'child');
    await box.commit(box.repo, { other: '' }, 'feat: other');
    await land(box, 'parent', { strategy });
    await undo(contextIn(box), { name: 'child' });
    await land(box, 'child');
    expect(box.read('file')).toBe('three\n');
  },
);

test('a child that is away while its parent is renamed is still its child', async () => {
  const { box } = await stack();
  await throwAway(box, 'child');
  await box.ad('rename', 'parent', 'elder');
  await undo(contextIn(box), { name: 'child' });
  expect(await box.row('child')).toMatchObject({ base: 'feat/elder' });
});

test('a parent that is brought back has its child again, unless that has left its commits', async () => {
  const { box } = await stack();
  const free = await taskWith(box, 'free', { other: '' }, { base: 'parent' });
  await throwAway(box, 'parent');
  await sh(box, free, 'git rebase -q --onto main HEAD~');
  await undo(contextIn(box), {});
  expect([(await box.row('child')).base, (await box.row('free')).base]).toEqual(['feat/parent', 'main']);
  await land(box, 'parent', { strategy: 'squash' });
  expect(await subjects(box, 'main..feat/child')).toEqual(['feat: child']);
});

test.each([
  'rm mid, rm low, undo low, undo mid',
  'rm mid, rm low, undo mid, undo low',
  'rm low, rm mid, undo low, undo mid',
  'rm mid, rm top, undo mid, undo top',
  'rm top, rm mid, undo top, undo mid',
  'rm mid, rm low, rm top, undo low, undo mid, undo top',
])('a stack is whole again after: %s', async (steps) => {
  const box = await threeHigh();
  for (const [verb, name] of steps.split(', ').map((step) => step.split(' ')))
    await (verb === 'rm' ? throwAway(box, name) : undo(contextIn(box), { name }));
  expect([(await box.row('mid')).base, (await box.row('top')).base]).toEqual(['feat/low', 'feat/mid']);
});

test('a child that was moved while its parent was away lands its copies only after the parent', async () => {
  const box = await threeHigh();
  await throwAway(box, 'mid');
  await land(box, 'low', { strategy: 'squash' });
  await undo(contextIn(box), { name: 'mid' });
  expect(await refusal(box, 'top')).toContain('top has commits of mid, which is back');
  expect(await box.rows('--git')).toContainEqual(
    expect.objectContaining({ name: 'top', not_ready_because: expect.stringContaining('former parent') }),
  );
  await land(box, 'mid', { keep: true });
  await land(box, 'top');
  expect(await box.git('ls-tree', '--name-only', 'main')).toBe('README.md\nlow\nmid\ntop');
});

async function threeHigh() {
  const box = await workplace();
  for (const [name, base] of [['low'], ['mid', 'low'], ['top', 'mid']])
    await taskWith(box, name, { [name]: '' }, { base });
  return box;
}
