import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/sandbox.ts';
import { shellTask } from '../support/setup.ts';
import { ACCEPTED, addRemote, commit, newTool, onBothGits, refusedBy } from './gits.ts';

const CHECK = '#!/bin/sh\necho ran >>"$HOME/ran"\n! grep -q veto "$1"\n';
const CALL = '#!/bin/sh\nexec ./check "$@"\n';

/** Each has git run ./check on a commit's message. */
const MANAGERS = {
  'a plain hook': {
    install(box) {
      rmSync(join(box.repo, '.git/hooks/commit-msg'), { force: true });
      box.write('.git/hooks/commit-msg', CALL);
    },
  },
  'a global core.hooksPath': {
    install(box) {
      box.write(join(box.home, 'hooks/commit-msg'), CALL);
      return box.git('config', '--global', 'core.hooksPath', '~/hooks');
    },
  },
  husky: {
    files: { '.husky/commit-msg': './check "$1"\n' },
    install: (box, _, cwd) => box.must('node', [join(ROOT, 'node_modules/husky/bin.js')], { cwd }),
  },
  lefthook: {
    files: { 'lefthook.yml': 'commit-msg:\n  commands:\n    check:\n      run: ./check {1}\n' },
    install(box) {
      box.link('lefthook', join(ROOT, 'node_modules/.bin/lefthook'));
      return box.must('lefthook', ['install']);
    },
  },
  'pre-commit': {
    files: {
      '.pre-commit-config.yaml':
        'repos:\n- repo: local\n  hooks:\n  - {id: check, name: check, entry: ./check, language: system, stages: [commit-msg]}\n',
    },
    install: (box, context) =>
      box.must(newTool('pre-commit', context), ['install', '-t', 'pre-commit', '-t', 'commit-msg']),
  },
};

async function expectBothToAct(box, cwd) {
  box.write(join(box.home, 'ran'), '');
  expect(await commit(box, cwd, 'feat: fine')).toMatchObject(ACCEPTED);
  expect(box.read(join(box.home, 'ran'))).toBe('ran\n');
  expect((await commit(box, cwd, 'feat: veto')).exitCode).toBe(1);
  expect((await commit(box, cwd, 'stuff')).all).toContain('(commit-lint)');
  expect(await box.git('-C', cwd, 'status', '-s')).toBe('');
}

onBothGits((sandbox) => {
  for (const [name, { files, install }] of Object.entries(MANAGERS)) {
    test.for(['before', 'after'])(
      `${name}, installed %s the gates, acts beside them`,
      async (when, context) => {
        const box = await sandbox(context, { check: CHECK, ...files });
        await box.enterTmux();
        if (when === 'before') await install(box, context);
        const task = await shellTask(box, 'login');
        if (when === 'before') await expectBothToAct(box, task);
        // Managers are installed again at every `npm install`.
        await install(box, context);
        await box.ad('init');
        await expectBothToAct(box, task);
        expect((await commit(box, box.repo, 'feat: a')).all).toContain('(main-commit)');
        await box.git('switch', '-qc', 'side');
        await expectBothToAct(box, box.repo);
      },
    );

    test(`${name} that runs commitlint is left to its rules, once it is installed`, async (context) => {
      const renamed = JSON.parse(JSON.stringify(files ?? {}).replaceAll('./check', './commitlint'));
      const box = await sandbox(context, { commitlint: CHECK, ...renamed });
      await box.git('switch', '-qc', 'side');
      await box.ad('init');
      expect(await commit(box, box.repo, 'stuff')).toMatchObject(refusedBy('commit-lint'));
      await install(box, context);
      for (const hook of [join(box.repo, '.git/hooks/commit-msg'), join(box.home, 'hooks/commit-msg')]) {
        if (existsSync(hook) && box.read(hook) === CALL) box.write(hook, CALL.replace('check', 'commitlint'));
      }
      await box.ad('init');
      expect(await commit(box, box.repo, 'stuff')).toMatchObject(ACCEPTED);
      expect((await commit(box, box.repo, 'veto')).exitCode).toBe(1);
    });
  }

  test('a linked hook keeps its name, arguments, input, helpers and veto', async (context) => {
    const box = await sandbox(context, { 'tools/push': '#!/bin/sh\n. "$(dirname "$0")/helper"\n' });
    box.write('.git/hooks/helper', '{ basename "$0"; echo "$1"; cat; } >"$HOME/seen"; [ -z "$VETO" ]\n');
    await addRemote(box);
    symlinkSync('../../tools/push', join(box.repo, '.git/hooks/pre-push'));
    box.settings('[test]\ncommand = "true"\non = ["push"]');
    await box.ad('init');
    const push = (env) => box.run('git', ['push', 'origin', 'main:side'], { env });
    expect((await push({ VETO: '1' })).exitCode).toBe(1);
    expect(await push()).toMatchObject(ACCEPTED);
    expect(box.read(join(box.home, 'seen'))).toMatch(
      /^pre-push\norigin\nrefs\/heads\/main \w+ refs\/heads\/side 0+\n$/,
    );
    box.settings('');
    await box.ad('init');
    expect((await push({ VETO: '1' })).exitCode).toBe(1);
  });

  test('a commit from an editor, with a bare PATH, is gated', async (context) => {
    const box = await sandbox(context);
    await box.ad('init');
    const args = ['commit', '--allow-empty', '-m', 'feat: a'];
    expect(await box.run(join(box.bin, 'git'), args, { env: { PATH: '/nowhere' } })).toMatchObject(
      refusedBy('main-commit'),
    );
  });

  test('the worktrees of a bare repository are gated', async (context) => {
    const box = await sandbox(context);
    const [bare, main] = [join(box.home, 'shop/.bare'), join(box.home, 'shop/main')];
    await box.git('clone', '-q', '--bare', box.repo, bare);
    await box.git('-C', bare, 'worktree', 'add', '-q', main, 'main');
    await box.must('ad', ['init'], { cwd: main });
    expect(await commit(box, main, 'feat: a')).toMatchObject(refusedBy('main-commit'));
    await box.git('-C', main, 'switch', '-qc', 'side');
    expect(await commit(box, main, 'stuff')).toMatchObject(refusedBy('commit-lint'));
    expect(await commit(box, main, 'feat: a')).toMatchObject(ACCEPTED);
  });

  test("the watcher follows a task's own install of husky, and a change of settings", async (context) => {
    const box = await sandbox(context, { check: CHECK, ...MANAGERS.husky.files });
    await box.enterTmux();
    const [first, second] = [await shellTask(box, 'login'), await shellTask(box, 'search')];
    await MANAGERS.husky.install(box, context, first);
    await expect.poll(() => existsSync(join(second, '.husky/_/pre-rebase'))).toBe(true);
    await expectBothToAct(box, second);
    box.settings('[gates]\nstrict = true');
    const moveMain = async () => {
      await commit(box, first, 'feat: more');
      return box.run('git', ['update-ref', 'refs/heads/main', 'HEAD'], { cwd: first });
    };
    box.write('.ad.toml', '[test]\ncommand = "false"');
    await expect.poll(moveMain).toMatchObject(refusedBy('test'));
  });

  test('ad test puts back hooks that were deleted', async (context) => {
    const box = await sandbox(context);
    box.settings('[test]\ncommand = "true"');
    await box.ad('init');
    rmSync(join(box.repo, '.git/hooks'), { recursive: true });
    await box.run('git', ['config', '--remove-section', 'hook.ad-pre-commit']);
    expect((await box.tryAd('test')).stderr).toContain('They are back');
    expect(await commit(box, box.repo, 'feat: a')).toMatchObject(refusedBy('main-commit'));
  });
});
