import { appendFileSync, chmodSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commit, newTool, onBothGits, refusedBy } from '../gates/gits.ts';
import { emptySandbox, shellTask } from '../support/setup.ts';
import { doctor, expectRepaired, matching } from './support.ts';

const ownHook = (box) => `#!/bin/sh\ntouch ${box.root}/ran\n`;
const hasRun = (box) => existsSync(join(box.root, 'ran'));
const ANSWERS = expect.stringMatching(/^git hooks: app: the gates answer in pre-commit/);

/** With no task at work, no watcher puts the hooks back before the doctor has seen them. */
async function initialised(files) {
  const box = emptySandbox();
  await box.initRepo(files);
  await box.ad('init');
  return box;
}

onBothGits((sandbox) => {
  test("the gates are reached without running the user's hooks, and a lost runner is put back", async (context) => {
    const box = await sandbox(context, { '.ad.toml': '[gates]\nstrict = true\n[test]\non = ["push"]\n' });
    box.write('.git/hooks/pre-commit', ownHook(box));
    await box.git('config', 'hook.mine.event', 'commit-msg');
    await box.git('config', 'hook.mine.command', `touch ${box.root}/ran`);
    await box.ad('init');
    rmSync(join(box.repo, '.git/ad/git-hook.sh'));
    const { fine } = await expectRepaired(box, /^git hooks: app: .*git-hook.sh is missing/);
    expect(fine).toContainEqual(
      expect.stringMatching(/the gates answer in .*pre-push, reference-transaction/),
    );
    expect(hasRun(box)).toBe(false);
    expect(await commit(box, box.repo, 'feat: x', { env: { AD_PROBE: '1' } })).toMatchObject({
      failed: true,
    });
  });
});

test('hooks that were displaced, switched off or cut from the launcher act again after --fix', async (context) => {
  const box = await initialised();
  if (!existsSync(join(box.repo, '.git/hooks/pre-commit')))
    context.skip('this git has no need of hook files');
  box.write('.git/hooks/pre-commit', ownHook(box));
  await expectRepaired(box, /in pre-commit: another hook has taken the place/);
  chmodSync(join(box.repo, '.git/hooks/commit-msg'), 0o644);
  await expectRepaired(box, /in commit-msg: .* is not executable/);
  await box.git('config', 'core.hooksPath', '.husky/_');
  await expectRepaired(box, /\.husky\/_\/pre-commit is missing/);
  box.write('.git/ad/git-hook.sh', box.read('.git/ad/git-hook.sh').replace(/^ad=.*/m, 'ad=/gone/ad'));
  appendFileSync(join(box.repo, '.git/ad/hooks/commit-msg'), ownHook(box));
  await expectRepaired(box, /\/gone\/ad/);
  expect(hasRun(box)).toBe(false);
  expect(await commit(box, box.repo, 'feat: x')).toMatchObject(refusedBy('main-commit'));

  const shim = '.git/ad/hooks/pre-commit';
  box.write(shim, box.read(shim).replace(/^\/bin\/sh/m, '# $&'));
  expect((await doctor(box)).broken).toEqual(matching([/pre-commit was edited/]));
});

test('a worktree that has lost its mark gets it back', async () => {
  const box = emptySandbox();
  await box.initRepo();
  const worktree = await shellTask(box, 'login');
  rmSync(join(box.repo, '.git/worktrees/login/ad-task'));
  await expectRepaired(box, /^git hooks: app\/login: the mark/);
  expect(await commit(box, worktree, 'sloppy')).toMatchObject(refusedBy('commit-lint'));
});

test('a repository that had ad init is found from anywhere', async () => {
  const box = await initialised();
  const { stdout } = await box.run('ad', ['doctor'], { cwd: box.home });
  expect(stdout).toMatch(/^fine +git hooks +app: the gates answer/m);
});

test('the runner of an earlier version is not run, but renewed', async () => {
  const box = await initialised();
  box.write('.git/ad/git-hook.sh', ownHook(box));
  expect(await doctor(box)).toMatchObject({ ok: true, warnings: matching([/an earlier ad installed them/]) });
  expect((await doctor(box, '--fix')).fine).toContainEqual(ANSWERS);
  expect(hasRun(box)).toBe(false);
});

test('the pre-commit framework, installed over the gates, is no fault and is not run', async (context) => {
  const preCommit = newTool('pre-commit', context);
  const box = await initialised();
  const hook = {
    id: 'own',
    name: 'own',
    entry: `touch ${box.root}/ran`,
    language: 'system',
    always_run: true,
  };
  box.write('.pre-commit-config.yaml', JSON.stringify({ repos: [{ repo: 'local', hooks: [hook] }] }));
  await box.must(preCommit, ['install']);
  expect((await doctor(box)).fine).toContainEqual(ANSWERS);
  expect(hasRun(box)).toBe(false);
});
