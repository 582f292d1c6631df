import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellTask } from '../support/setup.ts';
import { ACCEPTED, addRemote, branchWith, commit, onBothGits, refusedBy } from './gits.ts';

onBothGits((sandbox) => {
  async function strict(context) {
    const box = await sandbox(context);
    const pushTheirs = await addRemote(box);
    box.settings('[gates]\nstrict = true\n[test]\ncommand = "true"');
    await box.ad('init');
    return { box, pushTheirs, git: (...args) => box.run('git', args) };
  }

  test('main moves by no way around the gates', async (context) => {
    const { box, git } = await strict(context);
    await box.commit(box.repo, { ours: 'x' }, 'feat: ours');
    await branchWith(box, 'side', { side: 'x' });
    const before = await box.git('rev-parse', 'main');
    for (const args of [
      ['commit', '--no-verify', '--allow-empty', '-m', 'feat: a'],
      ['commit', '--no-verify', '--amend', '-m', 'feat: b'],
      ['cherry-pick', '-x', 'side'],
      ['merge', '--ff-only', 'side'],
      ['merge', '--no-ff', '--no-verify', 'side'],
      ['update-ref', 'refs/heads/main', 'side'],
      ['fetch', '--update-head-ok', '.', 'side:main'],
    ]) {
      expect(await git(...args), args.join(' ')).toMatchObject(refusedBy('strict'));
      await box.git('reset', '--merge');
    }
    expect(await box.git('rev-parse', 'main')).toBe(before);
    expect(await box.git('status', '-s')).toBe('');
  });

  test('tested work lands', async (context) => {
    const { box, git } = await strict(context);
    await box.git('switch', '-qc', 'side');
    await box.commit(box.repo, { side: 'x' }, 'feat: side');
    await box.ad('test');
    await box.git('switch', '-q', 'main');
    expect(await git('merge', '--ff-only', 'side')).toMatchObject(ACCEPTED);
    await branchWith(box, 'other', { other: 'x' });
    expect(await git('merge', '--no-ff', 'other')).toMatchObject(ACCEPTED);
    await box.enterTmux();
    await box.commit(await shellTask(box, 'login'), { login: 'x' }, 'feat: login');
    expect(await box.ad('merge', 'login')).toContain('landed');
  });

  test('every kind of pull works', async (context) => {
    const { box, git, pushTheirs } = await strict(context);
    await pushTheirs({ first: 'x' });
    await box.git('switch', '-q', '--detach');
    expect(await git('fetch', 'origin', 'main:main')).toMatchObject(ACCEPTED);
    await box.git('switch', '-q', 'main');
    for (const how of ['--ff-only', '--rebase', '--no-rebase']) {
      await pushTheirs({ theirs: how });
      expect(await git('pull', how), how).toMatchObject(ACCEPTED);
      await box.commit(box.repo, { ours: how }, `feat: after ${how}`);
    }
    expect(await git('reset', '--hard', 'origin/main')).toMatchObject(ACCEPTED);
  });

  test('what does not move main works, and starts no Node', async (context) => {
    const { box } = await strict(context);
    box.write(join(box.state, 'bin/ad'), '#!/bin/sh\n[ "$2" != reference-transaction ] || touch ~/started');
    box.write('README.md', 'edited');
    const linked = join(box.home, 'linked');
    for (const line of ['stash', 'stash pop', 'reset --hard', 'pack-refs --all', 'gc', 'fetch', 'tag v1'])
      await box.git(...line.split(' '));
    await box.git('worktree', 'add', linked);
    expect(await commit(box, linked, 'feat: a')).toMatchObject(ACCEPTED);
    expect(existsSync(join(box.home, 'started'))).toBe(false);
  });
});
