import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { land, refusal, sh, subjects, testedProject } from '../support/landing.ts';

test('what a task takes back is not dropped, though the base has edited its earlier work', async () => {
  const { box, a } = await testedProject('true');
  await box.commit(a, { file: 'one\n', debug: 'x' }, 'feat: first');
  await sh(
    box,
    box.repo,
    `git merge -q --squash feat/a && git commit -qm 'feat: squashed' && echo two >>file && git commit -qam 'fix: edit'`,
  );
  await sh(box, a, `git rm -q debug && git commit -qm 'fix: drop'`);
  await box.commit(a, { other: 'x' }, 'feat: other');
  const said = await refusal(box, 'a');
  await sh(box, a, /git rebase --onto .*/.exec(said)[0]);
  await land(box, 'a');
  expect([existsSync(join(box.repo, 'debug')), box.read('file')]).toEqual([false, 'one\ntwo\n']);
});

test('a push brings back nothing that was forced off during the tests, and goes nowhere that git would not', async () => {
  const { box, a } = await testedProject('git -C ~/origin.git update-ref refs/heads/main start');
  await sh(
    box,
    box.repo,
    'git tag start && git clone -q --bare . ~/origin.git && git remote add origin ../origin.git',
  );
  await sh(
    box,
    box.home,
    `git clone -q origin.git mate && cd mate && touch secret && git add . && git commit -qm 'feat: secret' && git push -q`,
  );
  await box.commit(a, { a: 'a' }, 'feat: a');
  await box.git('config', 'remote.origin.push', 'refs/heads/*:refs/for/*');
  expect(await refusal(box, 'a', { push: true })).toContain('push main to refs/for/main');
  await box.git('config', '--unset', 'remote.origin.push');
  await land(box, 'a', { push: true });
  expect(await subjects(box, 'origin/main')).toEqual(['feat: a', 'chore: start']);
});

test("an edit to an older branch's settings does not replace the base's tests", async () => {
  const { box, a } = await testedProject('true');
  await box.git('branch', 'older');
  await box.commit(box.repo, { '.ad.toml': '[test]\ncommand = "test ! -e broken"\n' }, 'chore: stricter');
  await box.ad('trust');
  await box.commit(a, { broken: 'x' }, 'feat: a');
  await sh(box, box.repo, `git switch -q older && echo '# note' >>.ad.toml`);
  expect(await refusal(box, 'a')).toContain('test ! -e broken');
});
