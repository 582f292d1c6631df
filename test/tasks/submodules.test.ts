import { expect, test } from 'vitest';
import { land, refusal, sh, taskWith } from '../support/landing.ts';
import { workplace } from '../support/setup.ts';

/** One task has landed, so the clean checkout has a clone of the submodule. `fork` has one more commit. */
async function withSubmodule() {
  const box = await workplace();
  box.settings('[test]\ncommand = "test -e lib/README.md"\n');
  await box.git('config', '--global', 'protocol.file.allow', 'always');
  await box.initRepo({}, `${box.home}/lib`);
  await sh(
    box,
    box.repo,
    'git submodule -q add ../lib lib && git commit -qm "chore: add lib" && git clone -q ~/lib ~/fork',
  );
  await box.commit(`${box.home}/fork`, { fix: '' }, 'fix: it');
  await taskWith(box, 'first', { first: '' });
  await land(box, 'first');
  const task = async (name, script) => {
    await box.ad('new', name, '-d', '-a', 'shell', '--no-setup');
    await sh(
      box,
      box.worktree(name),
      `git submodule -q update --init && ${script} && git commit -qam "chore: ${name}"`,
    );
  };
  return { box, task };
}

test('a submodule comes from the address that lands, whatever other tasks have set', async () => {
  const { box, task } = await withSubmodule();
  await task('typo', 'git config -f .gitmodules submodule.lib.url ../typo');
  expect(await refusal(box, 'typo')).toMatch(/set-up for the tests failed[\s\S]*typo/);
  await task('move', 'git submodule -q set-url lib ~/fork && git submodule -q update --remote');
  await task('bump', 'git submodule -q update --remote');
  expect(await refusal(box, 'bump')).toContain('set-up for the tests failed');
  await land(box, 'move');
});

test("a commit that the submodule's remote has dropped does not land, though an earlier merge had fetched it", async () => {
  const { box, task } = await withSubmodule();
  await sh(box, `${box.home}/lib`, 'git fetch -q ~/fork main:pr');
  await task('other', 'git config -f .gitmodules submodule.lib.url "file://$HOME/lib"');
  await land(box, 'other');
  await task('bump', 'git -C lib checkout -q origin/pr');
  await sh(
    box,
    `${box.home}/lib`,
    'git branch -qD pr && git reflog expire --expire=now --all && git gc -q --prune=now',
  );
  expect(await refusal(box, 'bump')).toContain('set-up for the tests failed');
});
