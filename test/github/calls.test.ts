import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findPullRequest, retargetPullRequest, viewPullRequest } from '../../src/github/calls.ts';
import { failingChecks } from '../../src/github/failing-checks.ts';
import { reviewComments } from '../../src/github/review-comments.ts';
import { lonePullRequest } from '../support/github.ts';
import { VIEWER } from '../support/github-site.ts';

test('only the newest run of each name, workflow and event counts, on whichever page', async () => {
  const { github, call, url } = await lonePullRequest();
  const commit = github.tip('patch');
  github.check('unit', 'failure');
  github.check('lint', 'cancelled');
  for (let shard = 0; shard < 100; shard++) github.check(`shard ${shard}`, 'success', { commit });
  github.check('unit', 'success');
  github.check('lint', 'queued');
  expect(await call(viewPullRequest, url)).toMatchObject({ checks: 'pending', failedChecks: [] });
  github.check('build', 'failure', { event: 'push' });
  github.check('build', 'failure', { workflow: 'Release' });
  github.check('build', 'success');
  expect(await call(viewPullRequest, url)).toMatchObject({
    checks: 'failing',
    failedChecks: ['build', 'build'],
  });
});

test('checks that the token may not read are unknown, which is neither absent nor passing', async () => {
  const { github, call, url } = await lonePullRequest();
  expect(await call(viewPullRequest, url)).toMatchObject({
    checks: null,
    checksUnknown: false,
    mergeState: 'ready',
  });
  github.check('unit', 'failure');
  github.status('deploy', 'success');
  github.canReadChecks = false;
  expect(await call(findPullRequest, 'patch', '2000')).toMatchObject({
    checks: null,
    checksUnknown: true,
    mergeState: 'unstable',
  });
});

test('a failing check comes with the lines that name the failure, and says whether code could mend it', async () => {
  const { box, github, call, url } = await lonePullRequest();
  github.check('unit', 'failure', { log: '\x1b[31mnot ok 1 - adds\x1b[0m' });
  github.check('expired', 'failure');
  github.check('unpaid', 'billing');
  github.check('stopped', 'cancelled', { log: 'half' });
  github.check('coverage', 'failure', { workflow: null, description: 'Down by 2%' });
  github.status('deploy', 'error', { description: 'No such bucket' });
  const found = await call(failingChecks, await call(viewPullRequest, url));
  const exit = 'Process completed with exit code 1.';
  expect(found).toMatchObject([
    { name: 'unit', mendable: true, excerpt: ['Run npm test', 'not ok 1 - adds', exit] },
    { name: 'expired', mendable: true, excerpt: [exit], log: null },
    { name: 'unpaid', mendable: false, excerpt: [expect.stringContaining('payments')], log: null },
    { name: 'stopped', mendable: false, log: null },
    { name: 'coverage', mendable: true, excerpt: ['Down by 2%'] },
    { name: 'deploy', mendable: true, excerpt: ['No such bucket'] },
  ]);
  expect(found[0].log).toContain(join(box.state, 'tests'));
  expect(box.read(found[0].log)).toMatch(/^Syncing repository[\s\S]*^not ok 1 - adds$/m);

  github.check('unit', 'failure', { log: 'again' });
  github.check('unpaid', 'billing');
  github.requests.length = 0;
  const keys = found.map(({ key }) => key);
  expect(await call(failingChecks, await call(viewPullRequest, url), keys)).toEqual([]);
  expect(github.requests).toEqual(['Standing']);
});

test("review is what writers have published, and never a bot's or the signed-in user's", async () => {
  const { github, call, url } = await lonePullRequest();
  github.people['helper[bot]'] = github.people.helper = 'WRITE';
  github.comment('writer', 'Add a test.');
  const thread = github.inline('writer', 'patch', 3, 'Rename this.');
  github.review('writer', 'changes_requested', 'Not yet.');
  for (const author of ['reader', 'stranger', 'helper[bot]', VIEWER]) {
    github.comment(author, 'no');
    github.review(author, 'commented', 'no');
    github.reply(thread, author, 'no');
  }
  github.inline('writer', 'patch', 1, 'no').isResolved = true;
  github.reply(thread, 'writer', 'no', { state: 'PENDING' });
  github.comment('writer', 'no', { isMinimized: true });
  for (const state of ['pending', 'dismissed']) github.review('writer', state, 'no');
  github.review('writer', 'approved');
  github.review('writer', 'approved', 'One nit.');
  const reviews = [
    { kind: 'inline', author: 'writer', path: 'patch', line: 3, text: 'Rename this.' },
    { kind: 'review', text: 'Not yet.' },
    { kind: 'approval', text: 'One nit.' },
  ];
  expect(await call(reviewComments, { url })).toMatchObject([
    { kind: 'comment', text: 'Add a test.' },
    ...reviews,
  ]);
  // GitHub does not tell a reader what rights the author of a plain comment has.
  github.people[VIEWER] = 'READ';
  expect(await call(reviewComments, { url })).toMatchObject(reviews);
});

test('every page of a long review is read, in few requests', async () => {
  const { github, call, url } = await lonePullRequest();
  const thread = github.inline('writer', 'patch', 1, 'First.');
  for (let index = 0; index < 101; index++) {
    github.comment('writer', 'More.');
    github.inline('writer', 'patch', index, 'More.');
    github.reply(thread, 'writer', 'More.');
  }
  const ids = (await call(reviewComments, { url })).map(({ id }) => id);
  expect([ids.length, new Set(ids).size]).toEqual([304, 304]);
  expect(github.requests).toEqual(['Remarks', 'Remarks', 'Thread', 'Writers']);
});

test('a rate limit says when it ends, and an outage is a fault of the machine', async () => {
  const { github, call, url } = await lonePullRequest();
  const minutesToWait = async (...args) => {
    const error = await call(...args).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'rate_limited', fault: 'machine' });
    return Math.round((error.retryAt - Date.now()) / 60_000);
  };
  github.rateLimit(1800);
  expect(await minutesToWait(viewPullRequest, url)).toBe(30);
  expect(await minutesToWait(findPullRequest, 'patch', '2000')).toBe(30);
  github.rateLimit(300, 'secondary');
  expect(await minutesToWait(viewPullRequest, url)).toBe(5);
  rmSync(join(github.hub, 'api.sock'));
  await expect(call(viewPullRequest, url)).rejects.toMatchObject({ code: 'gh_failed', fault: 'machine' });
});

test('a pull request moves to another base, if GitHub has that', async () => {
  const { github, call, url } = await lonePullRequest();
  await expect(call(retargetPullRequest, url, '@next')).rejects.toThrow('will not move #1 to @next');
  github.git(github.origin, 'branch', '@next', 'main');
  await call(retargetPullRequest, url, '@next');
  expect(github.pull().baseRefName).toBe('@next');
});
