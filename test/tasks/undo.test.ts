import { chmodSync, existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cannotMount, workplaceOnSmallDisk } from '../support/disk.ts';
import { sh } from '../support/landing.ts';
import { shellTask, workplace } from '../support/setup.ts';

/** Every file's kind, mode and bytes, and all that git says of the worktree. */
const PICTURE = `find . -name .git -prune -o ! -type d -print | sort | while IFS= read -r f; do ls -ld "$f" | cut -c1-10; cksum "$f" 2>&1; done
git status -sb; git status | grep rebas; git ls-files -sv; git rev-parse HEAD`;

const removals = async (box) => JSON.parse(await box.ad('undo', '--list', '--json'));

async function expectUndoable(box, task) {
  const picture = () => box.must('sh', ['-c', PICTURE], { cwd: task });
  const before = await picture();
  expect((await box.tryAd('rm', 'login')).exitCode).toBe(1);
  await box.ad('rm', '--force', 'login');
  expect(existsSync(task)).toBe(false);
  await box.git('reflog', 'expire', '--expire=now', '--all');
  await box.git('gc', '-q', '--prune=now');
  await box.ad('undo');
  expect(await picture()).toBe(before);
}

test('undo is exact to the byte, whatever git would make of the files, and no secret enters git', async () => {
  const box = await workplace({
    '.gitattributes': '* text=auto\n',
    crlf: 'a\n',
    gone: '',
    hidden: 'h',
    'was-file': '',
    'was-folder/a': '',
  });
  const task = await shellTask(box, 'login');
  for (const path of ['gone', 'was-file', 'was-folder']) rmSync(join(task, path), { recursive: true });
  await box.git('-C', task, 'update-index', '--assume-unchanged', 'hidden');
  const files = {
    crlf: 'a\r\n',
    hidden: 'edited',
    'was-file/a': '1',
    'was-folder': '2',
    'odd "名" \n': '3',
    '.env': 'SECRET=1',
    intended: '4',
  };
  for (const [path, text] of Object.entries(files)) box.write(join(task, path), text);
  await box.git('-C', task, 'add', 'crlf');
  await box.git('-C', task, 'add', '-N', 'intended');
  chmodSync(join(task, '.env'), 0o600);
  symlinkSync('nowhere', join(task, 'link'));
  await expectUndoable(box, task);
  await box.ad('rm', '--force', 'login');
  expect(await box.git('cat-file', '--batch-all-objects', '--batch')).not.toContain('SECRET');
});

test('a rebase in progress counts as work, and can be finished after undo', async () => {
  const box = await workplace({ a: '0' });
  const task = await shellTask(box, 'login');
  await box.commit(task, { a: 'task' }, 'feat: one');
  await box.commit(task, { b: 'task' }, 'feat: two');
  await box.commit(box.repo, { a: 'main' }, 'feat: other');
  await box.run('git', ['rebase', 'main'], { cwd: task });
  await expectUndoable(box, task);
  await box.must('sh', ['-c', 'echo both >a && git add a && GIT_EDITOR=true git rebase --continue'], {
    cwd: task,
  });
  expect(await box.git('log', '-3', '--format=%s', 'feat/login')).toBe('feat: two\nfeat: one\nfeat: other');
});

test('a submodule with its own commit counts as work, and comes back with it', async () => {
  const box = await workplace();
  await box.git('config', '--global', 'protocol.file.allow', 'always');
  await box.initRepo({}, join(box.home, 'lib'));
  await box.git('submodule', '-q', 'add', join(box.home, 'lib'));
  await box.commit(box.repo, {}, 'feat: add lib');
  const task = await shellTask(box, 'login', '--no-setup');
  await box.git('-C', task, 'submodule', '-q', 'update', '--init');
  await box.commit(join(task, 'lib'), { mine: 'm' }, 'feat: only here');
  await expectUndoable(box, task);
  await box.ad('rm', '-f', 'login');
  await shellTask(box, 'login', '--no-setup');
  const { directory } = JSON.parse(await box.ad('undo', (await removals(box))[0].id, '--json'));
  const lib = join(directory, 'lib');
  expect(await sh(box, lib, 'git log -1 --format=%s; git rev-parse --show-toplevel')).toBe(
    `feat: only here\n${lib}`,
  );
});

test('a detached commit, and a repository inside the worktree, come back', async () => {
  const box = await workplace();
  const task = await shellTask(box, 'login');
  await box.git('-C', task, 'checkout', '-q', '--detach');
  await box.commit(task, { a: '' }, 'feat: adrift');
  await box.initRepo({ inner: 'i' }, join(task, 'inner'));
  await expectUndoable(box, task);
  expect(await box.git('-C', join(task, 'inner'), 'log', '--format=%s')).toBe('chore: start');
});

test('undo never takes the place of a newer task, and a locked worktree is not removed', async () => {
  const box = await workplace();
  await box.commit(await shellTask(box, 'login'), { old: '' }, 'feat: old');
  await box.ad('rm', '-f', 'login');
  const task = await shellTask(box, 'login');
  expect((await box.tryAd('undo')).exitCode).toBe(1);
  expect([existsSync(task), existsSync(join(task, 'old'))]).toEqual([true, false]);
  await box.git('worktree', 'lock', task);
  expect((await box.tryAd('rm', '-f', 'login')).stderr).toContain('git worktree unlock');
});

test('all comes back but what can be rebuilt, and what git holds takes no room meanwhile', async () => {
  const box = await workplace({
    '.gitignore': 'vendor/\nnode_modules/\n*.local\n',
    big: 'x'.repeat(2e6),
    tool: '#!/bin/sh',
  });
  const task = await shellTask(box, 'login');
  await box.initRepo({ 'node_modules/tracked': '' }, join(task, 'vendor/clone'));
  await sh(
    box,
    task,
    `mkdir -p empty node_modules vendor/node_modules; cp big node_modules; cp big vendor/node_modules
    echo bytes >"$(printf 'caf\\351.local')"; mkfifo pipe.local; touch -t 200101010000 tool; chmod 710 tool
    git commit --allow-empty -m "feat: given up"; git reset HEAD~`,
  );
  const picture = () =>
    sh(
      box,
      task,
      `find . ! -path './node_modules*' ! -path './vendor/node_modules*' | LC_ALL=C sort | od -c; ls -l tool; cksum big; git log -1 --format=%s HEAD@{1}`,
    );
  const before = await picture();
  expect((await box.tryAd('rm', 'login')).stderr).toMatch(/in no commit.*vendor\//);
  const [{ bytes, landed }] = await removals(box);
  expect([bytes > 0, bytes < 1e6, landed]).toEqual([true, true, false]);
  await box.git('gc', '-q', '--prune=now');
  await box.ad('undo');
  expect(await picture()).toBe(before);
  expect(existsSync(join(task, 'node_modules'))).toBe(false);
});

test('each removal of a name can be reached, and erased', async () => {
  const box = await workplace();
  await box.commit(await shellTask(box, 'x'), { old: '' }, 'feat: old');
  await box.ad('rm', '-f', 'x');
  await box.commit(await shellTask(box, 'x'), { new: '' }, 'feat: new');
  await box.ad('merge', 'x');
  const [newer, older] = await removals(box);
  expect([newer.landed, older.landed]).toEqual([true, false]);
  expect(await box.ad('undo', '--list')).toMatch(new RegExp(`app/x .* kB +not landed +${older.id}$`));
  expect((await box.tryAd('undo', '--purge', 'x', '--yes')).stderr).toContain('by its id');

  await box.ad('undo', 'x');
  expect((await box.tryAd('undo', 'x')).stderr).toContain(`ad undo ${older.id}`);
  await box.ad('undo', older.id);
  expect(await sh(box, box.worktree('x-2'), 'git status -sb; ls')).toBe('## feat/x-2\nREADME.md\nold');

  await box.ad('rm', '-f', 'x-2');
  expect(await box.tryAd('undo', '--purge')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Not landed: x-2'),
  });
  await box.ad('undo', '--purge', '--yes');
  expect([await removals(box), await box.git('for-each-ref', 'refs/ad')]).toEqual([[], '']);
  expect(await sh(box, box.state, 'ls removed')).toBe('');
});

test.skipIf(cannotMount)('a worktree on another disk than the state folder is kept on its own', async () => {
  const { box } = await workplaceOnSmallDisk();
  const task = await shellTask(box, 'login');
  box.write(join(task, 'large'), 'x'.repeat(8e6));
  await expectUndoable(box, task);
});

test('tasks, removed ones too, follow a repository that is renamed', async () => {
  const box = await workplace({ '.ad.toml': '[test]\ncommand = "true"' });
  await box.ad('trust');
  for (const name of ['kept', 'removed'])
    await box.commit(await shellTask(box, name), { [name]: '' }, 'feat: add');
  await box.ad('rm', '-f', 'removed');
  const removed = box.worktree('removed');
  await sh(box, box.home, 'mv app shop');
  expect((await box.tryAd('merge', 'kept')).stderr).toContain('If it has moved');
  box.repo = join(box.home, 'shop');
  await box.ad('merge', 'kept');
  await box.ad('undo', 'removed');
  await sh(box, removed, 'git commit --allow-empty -m "feat: more"');
  await box.ad('merge', 'removed');
  expect(await box.git('ls-files')).toContain('kept\nremoved');
});

test('a fresh clone in the old place is not taken for the repository', async () => {
  const box = await workplace();
  for (const name of ['kept', 'removed'])
    await box.commit(await shellTask(box, name), { [name]: '' }, 'feat: add');
  await box.ad('rm', '-f', 'removed');
  await sh(box, box.home, 'mv app old; git clone -q old app');
  await shellTask(box, 'fresh');
  expect((await box.tryAd('undo', 'removed')).stderr).toContain('is not the repository that removed was');
  await box.must('ad', ['undo', 'removed'], { cwd: join(box.home, 'old') });
  for (const name of ['kept', 'removed'])
    expect(await sh(box, box.worktree(name), 'git status -s; git ls-files')).toBe(`README.md\n${name}`);
  expect(await box.row('fresh')).toMatchObject({ repo: 'app' });
  expect(await box.row('kept')).toMatchObject({ repo: 'old' });
});

test('a removed task follows the folder that holds its repository', async () => {
  const box = await workplace();
  await sh(box, box.home, 'mkdir code; mv app code');
  box.repo = join(box.home, 'code/app');
  await box.commit(await shellTask(box, 'login'), { a: '' }, 'feat: add');
  await box.ad('rm', '-f', 'login');
  await sh(box, box.home, 'mv code work');
  box.repo = join(box.home, 'work/app');
  await box.ad('undo');
  expect(await sh(box, box.home, 'ls; git -C work/worktrees/app/login ls-files')).toBe('work\nREADME.md\na');
});

test("a worktree inside the task's counts as work, and comes back after git has pruned", async () => {
  const box = await workplace({ '.gitignore': '.claude\n' });
  const task = await shellTask(box, 'login');
  const inner = join(task, '.claude/worktrees/helper');
  await box.git('worktree', 'add', '-q', '--detach', inner);
  await box.commit(inner, { one: '1' }, 'feat: one');
  await sh(box, inner, 'echo staged >two; git add two; echo later >two');
  const picture = () => sh(box, inner, 'git log --format=%s; git show :two; git status -s; cat one two');
  const before = await picture();
  expect((await box.tryAd('rm', 'login')).stderr).toContain('work of its own: .claude/worktrees/helper');
  await box.ad('rm', '-f', 'login');
  expect(await box.git('worktree', 'list')).not.toContain('helper');
  await sh(box, box.repo, 'git worktree prune; git gc -q --prune=now');
  await box.ad('undo');
  expect(await picture()).toBe(before);
});

test.runIf(existsSync('/usr/bin/git-lfs') || process.env.AD_TEST_NO_SKIPS)(
  'large files that git lfs has pruned come back',
  async () => {
    const box = await workplace({ '.gitattributes': '*.bin filter=lfs -text\n' });
    await box.git('lfs', 'install', '--skip-repo');
    const task = await shellTask(box, 'login');
    for (const version of ['first', 'second']) await box.commit(task, { 'a.bin': version }, 'feat: draw');
    await box.ad('rm', '-f', 'login');
    await box.git('lfs', 'prune');
    expect((await box.run('grep', ['-r', 'first', '.git/lfs/objects'])).exitCode).toBe(1);
    await box.ad('undo');
    expect(await sh(box, task, 'git checkout -q HEAD~; cat a.bin')).toBe('first');
  },
);

test("a branch's settings and reflog, hard links, and files beside a virtualenv come back", async () => {
  const box = await workplace({ '.gitignore': 'lab\n', a: 'a' });
  const task = await shellTask(box, 'login');
  await sh(
    box,
    task,
    `git commit -q --allow-empty -m "feat: one"; git branch -q -u main; git config branch.feat/login.description "two
lines"; ln a b; mkdir -p lab/lib/python3/site-packages/left; touch lab/pyvenv.cfg lab/notes.py`,
  );
  const picture = () =>
    sh(box, task, 'git config --get-regexp ^branch; git reflog feat/login; ls -l a lab/notes.py');
  const before = await picture();
  await box.ad('rm', '-f', 'login');
  await box.ad('undo');
  expect(await picture()).toBe(before);
  expect(existsSync(join(task, 'lab/lib/python3/site-packages'))).toBe(false);
});

test("a folder that was deleted by hand leaves its index and its submodule's commits, which count and come back", async () => {
  const box = await workplace();
  await box.git('config', '--global', 'protocol.file.allow', 'always');
  await box.initRepo({}, join(box.home, 'lib'));
  await sh(box, box.repo, 'git submodule -q add ~/lib; git commit -qm "feat: add lib"');
  const task = await shellTask(box, 'login', '--no-setup');
  await sh(box, task, 'git submodule -q update --init; git -C lib switch -qc fix');
  await box.commit(join(task, 'lib'), { work: 'mine' }, 'feat: work');
  await sh(box, task, 'echo staged >a; git add a; cd ..; rm -rf login');
  expect((await box.tryAd('rm', 'login')).stderr).toContain('work of its own: lib');
  await box.ad('rm', '-f', 'login');
  await box.git('gc', '-q', '--prune=now');
  expect(JSON.parse(await box.ad('undo', '--json')).setup).toEqual([expect.stringContaining('submodule')]);
  const script = 'git submodule -q update --init; git status -s; cat a; git -C lib show fix:work';
  expect(await sh(box, task, script)).toBe('A  a\nstaged\nmine');
  await box.ad('rm', '-f', 'login');
  expect(JSON.parse(await box.ad('undo', '--json')).setup).toEqual([]);
});

test("another repository's worktree inside a task is locked against its pruning, until the task is back", async () => {
  const box = await workplace({ '.gitignore': 'data\n' });
  const lib = join(box.home, 'lib');
  await box.initRepo({}, lib);
  const inner = join(await shellTask(box, 'login'), 'data/lib');
  await box.git('-C', lib, 'worktree', 'add', '-q', '--detach', inner);
  await box.commit(inner, { work: '' }, 'feat: work');
  await box.ad('rm', 'login');
  await sh(box, lib, 'git worktree prune; git gc -q --prune=now');
  await shellTask(box, 'login');
  await box.ad('undo', (await removals(box))[0].id);
  const listed = await box.git('-C', lib, 'worktree', 'list');
  expect(listed).toMatch(/login-2\/data\/lib +\w+ \(detached HEAD\)$/);
  expect(await box.git('-C', box.worktree('login-2', 'data/lib'), 'log', '-1', '--format=%s')).toBe(
    'feat: work',
  );
});

test('undo and its list say what holds now', async () => {
  const box = await workplace({ '.gitignore': '.env\n' });
  box.write('.env', 'primary');
  await box.git('branch', 'theirs');
  await box.ad('new', '--branch', 'theirs', '-d', '-a', 'shell');
  await box.commit(box.worktree('theirs'), { a: '' }, 'feat: add');
  await box.ad('merge', 'theirs');
  await sh(box, box.repo, 'git reset -q --hard HEAD~; git branch -f theirs');
  expect(await removals(box)).toMatchObject([{ landed: false }]);
  const { stderr } = await box.tryAd('undo');
  expect(stderr).toContain('theirs has moved on');
  expect(stderr).not.toContain('Copied');
});

test('an index that comes back after git gc names nothing that was pruned', async () => {
  const box = await workplace();
  const a = await shellTask(box, 'a');
  const conflict =
    'echo 1 >README.md; git stash -q; echo 2 >README.md; git commit -qam "docs: two"; git stash apply -q || true';
  await sh(
    box,
    a,
    `${conflict}; echo 3 >README.md; git add README.md; git stash clear; echo x >new; git add -N new`,
  );
  await box.ad('rm', '--force', 'a');
  await box.git('gc', '-q', '--prune=now');
  await box.ad('undo');
  expect(await box.run('git', ['gc', '-q'])).toMatchObject({ exitCode: 0, stderr: '' });
});
