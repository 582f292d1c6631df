import { expect, test } from 'vitest';
import { operationInProgress } from '../../src/git/worktrees.ts';
import { workplace } from '../support/setup.ts';

/** `side` conflicts with main in its first commit, and not in its second. */
const HISTORY = `git config core.packedRefsTimeout 0 && git config core.editor true
git switch -c side && echo side > a && git commit -am side && echo b > b && git add b && git commit -m b
git switch main && echo main > a && git commit -am main`;
const RESOLVE = 'echo both > a; git add a';

// A lock that is held fails git just as a sandbox does where the shared git folder is read-only.
test.each([
  ['git rebase side', 'rebase'],
  [`git rebase side; ${RESOLVE}; git rebase --continue`, undefined],
  ['git rebase side; git rebase --abort', undefined],
  ['git merge side', 'merge'],
  ['git cherry-pick side', undefined],
  ['git cherry-pick side; git cherry-pick side', 'cherry-pick'],
  ['git cherry-pick side~; git checkout HEAD a', 'cherry-pick'],
  ['git cherry-pick side~; git cherry-pick --abort', undefined],
  [`git cherry-pick main..side; ${RESOLVE}; git commit`, 'cherry-pick'],
  ['git revert side~', 'revert'],
  [`git revert side~; ${RESOLVE}; git revert --continue`, undefined],
])('where git can delete no ref, `%s` leaves in progress: %s', async (commands, operation) => {
  const box = await workplace({ a: 'old\n' });
  await box.must('sh', ['-ec', HISTORY]);
  await box.must('sh', ['-c', `touch .git/packed-refs.lock; ${commands}; true`]);
  expect(await operationInProgress(box.repo)).toBe(operation);
});
