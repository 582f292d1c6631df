import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findTask } from '../../src/app/refs.ts';
import { loadProject } from '../../src/config/load.ts';
import { Cancelled, describeError } from '../../src/errors.ts';
import { onBehalfOf } from '../../src/host/caller.ts';
import { mergeOnGitHub } from '../../src/tasks/pull-requests/merge.ts';
import { proposeTask } from '../../src/tasks/pull-requests/propose.ts';
import { contextIn } from '../support/context.ts';
import { withWork } from '../support/github.ts';
import { eventually } from '../support/landing.ts';

/** `merge` returns the pull request or the error, and what was said. `meanwhile` runs before the tests of the result. */
async function withPullRequest() {
  const { box, github } = await withWork();
  await box.git('push', '-q', 'origin', 'feat/login');
  github.open('feat/login');
  let proposed;
  function merge({ confirm, meanwhile = async () => {} } = {}) {
    const context = contextIn(box);
    const { progress, said } = context;
    return onBehalfOf(context, async () => {
      const task = await findTask(context, 'login');
      const project = await loadProject(task.repository, progress.warn, task.base);
      proposed ??= await proposeTask(project, task, {}, progress);
      const merging = mergeOnGitHub(project, task, proposed, progress, meanwhile, confirm);
      return { result: await merging.catch((error) => error), said };
    });
  }
  return { github, merge };
}

test('a failing check or a request for changes is named first, and only a no stops the merge', async () => {
  const { github, merge } = await withPullRequest();
  const [check, review] = ['The check "unit" fails on #1.', 'A reviewer has requested changes to #1.'];
  github.check('unit', 'failure');
  expect(await merge({ confirm: async () => false })).toEqual({ result: new Cancelled(), said: [check] });
  expect(github.pull().state).toBe('OPEN');
  const { result, said } = await merge({
    meanwhile: async () => github.review('writer', 'changes_requested'),
  });
  expect(said.filter((line) => line.includes('#1'))).toEqual([check, review]);
  expect(result).toMatchObject({ state: 'merged' });
});

test("the base's rules, a base that moves and a conflict each have their code", async () => {
  const { github, merge } = await withPullRequest();
  github.rules = { review: true };
  const { result: blocked } = await merge();
  expect(blocked).toMatchObject({ code: 'merge_blocked', details: ['it needs an approval'] });
  expect(describeError(blocked)).not.toMatch(/--admin|--auto/);
  const meanwhile = () => github.push('main', { login: 'theirs' });
  expect((await merge({ meanwhile })).result).toMatchObject({ code: 'base_moved' });
  expect((await merge()).result).toMatchObject({ code: 'conflict', fault: 'task', details: ['login'] });
});

test.each([['merge'], ['merge', '--auto'], ['sync']])(
  'ad %s brings back nothing that a reviewer took out of a pull request which has just been merged',
  async (...command) => {
    const { box, github, directory } = await withWork();
    await box.commit(directory, { unwanted: '1' }, 'feat: too much');
    await box.ad('pr', 'login');
    const mate = join(box.home, 'mate');
    await box.git('clone', '-q', '-b', 'feat/login', github.origin, mate);
    await box.must('sh', ['-c', 'git rm -q unwanted && git commit -qm "fix: less" && git push -q'], {
      cwd: mate,
    });
    github.merge('squash');
    await box.git('-C', mate, 'push', '-q', 'origin', ':feat/login');
    await box.commit(directory, { later: '2' }, 'feat: later');
    await box.ad(...command, 'login');
    if (command[0] === 'sync') await box.ad('merge', 'login');
    await eventually(() => box.git('ls-tree', '--name-only', 'main')).toBe('README.md\nlater\nlogin');
  },
);
