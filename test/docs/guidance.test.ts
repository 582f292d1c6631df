import { expect, test } from 'vitest';
import { widthOf } from '../../src/text/columns.ts';
import { emptySandbox, workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';

test('bare ad fits a small terminal, and names only commands that exist', async () => {
  const box = emptySandbox();
  const [text, all] = [await box.ad(), await box.ad('--help')];
  expect(text.split('\n').length).toBeLessThanOrEqual(22);
  expect(Math.max(...text.split('\n').map(widthOf))).toBeLessThan(80);
  for (const [, command] of text.matchAll(/(?: {2}|: |")ad (\w+)/g))
    expect(all).toMatch(new RegExp(`^  ${command} `, 'm'));
});

test.each([
  ['pause', /^ad: There is no command "pause"\.\n.*: ad park\n.*: ad stop --turn$/],
  ['show', /ad peek\n.*ad diff$/],
  ['push', /ad merge --push\n.*: ad pr$/],
  ['mrege', /\nDid you mean: ad merge$/],
  ['help frobnicate', /\nSee the commands with: ad --help$/],
  ['merge --psuh', /^ad: Unknown option '--psuh'\.\nDid you mean --push\?\n.*: ad merge --help$/],
  ['rename one', /^ad: Missing required argument 'name'\.\n.*: ad rename --help$/],
])('ad %s is answered in the one style', async (line, said) => {
  expect(await emptySandbox().tryAd(...line.split(' '))).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(said),
  });
});

test('a hint can be pasted as it is, even where two repositories have a task of that name', async () => {
  const box = await workplace();
  void (await agentTask(box, 'login')).askFor('ls');
  await expect.poll(() => box.row('login')).toMatchObject({ state: 'permission' });
  await box.initRepo({}, `${box.home}/other`);
  await box.must('ad', ['new', 'login', '-d', '-a', 'shell'], { cwd: `${box.home}/other` });
  const [hint] = /(?<=To allow it: ).*/.exec((await box.tryAd('send', 'app/login', 'hello')).stderr);
  expect(hint).toBe('ad approve app/login');
});
