import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addHost, withHost } from '../support/hosts.ts';
import { eventually, refusal, subjects, taskWith } from '../support/landing.ts';
import { attach } from '../support/terminal.ts';
import { committing } from '../support/worker.ts';

test('a remote task starts from the unpushed base, is read, reviewed, rewound and synced, lands here, and comes back', async () => {
  const { box, host, start } = await withHost(undefined, { '.gitignore': '.env\n' });
  box.write('.env', 'KEY=1\n');
  await start('login', committing('form'));
  expect(host.read(join(host.home, 'started'))).toBe('login from-profile\n');
  expect(existsSync(host.worktree('login', '.env'))).toBe(false);
  expect(await box.row('login')).toMatchObject({
    host: 'far',
    offline_since: null,
    directory: null,
    state: 'idle_prompt',
  });
  expect(await box.ad('ls')).toContain('login@far');
  expect(await box.ad('tail', 'login@far')).toContain('agent: ready');
  expect(await box.ad('diff', 'login')).toContain('+form');
  expect((await box.tryAd('path', 'login')).stderr).toContain('ad move login local');

  await box.ad('send', 'login', 'touch broken');
  await box.ad('wait', 'login');
  expect((await box.tryAd('test', 'login')).exitCode).toBe(1);
  await eventually(() => box.row('login')).toMatchObject({ tests: 'failed' });
  expect((await box.tryAd('merge', 'login')).stderr).toMatch(/uncommitted work:\s+\?\? broken/);
  await box.ad('rewind', 'login');

  await box.commit(box.repo, { other: 'x' }, 'feat: other');
  expect(JSON.parse(await box.ad('sync', 'login', '--json'))).toMatchObject({
    tasks: [{ outcome: 'rebased' }],
  });
  expect(host.read(host.worktree('login', 'other'))).toBe('x');
  await box.ad('test', 'login');
  await eventually(async () => (await box.rows('--git'))[0]).toMatchObject({
    ready: true,
    ahead: 1,
    behind: 0,
  });
  await box.ad('comment', 'login', 'form:1', 'true');
  expect(JSON.parse(await box.ad('review', 'login', '--json')).comments).toHaveLength(1);
  const gated = await host.run('git', ['commit', '--allow-empty', '-m', 'no convention'], {
    cwd: host.worktree('login'),
  });
  expect(gated.exitCode).toBe(1);

  await box.ad('merge', 'login');
  expect(await subjects(box, 'main')).toEqual(['feat: form', 'feat: other', 'chore: start']);
  expect(await box.git('log', '-1', '--format=%an %ae')).toBe('Dev dev@example.com');
  expect([await box.rows(), existsSync(host.worktree('login'))]).toEqual([[], false]);
  expect(await box.git('for-each-ref', 'refs/ad/transit', 'refs/heads/feat')).toBe('');

  expect(await box.ad('undo')).toBe('login is back on far');
  expect(host.read(host.worktree('login', 'form'))).toBe('form\n');
  expect((await box.tryAd('host', 'rm', 'far')).stderr).toMatch(/far has tasks:\s+login/);
  await box.ad('rm', 'login');
  await box.ad('host', 'rm', 'far', '--yes');
  expect(readdirSync(host.home)).not.toContain('.ad-host');
  expect(box.read(join(box.state, 'settings.toml'))).not.toContain('hosts');
});

test('queued tasks go to whichever host has room, are handed back there, and land by themselves', async () => {
  const { box, host } = await withHost();
  const other = await addHost(box, 'near', { shell: '/usr/bin/fish' });
  const settings = join(box.state, 'settings.toml');
  box.write(settings, box.read(settings).replace(/\[hosts\.\w+\]/g, '$&\nmax_running = 1'));
  for (const each of [host, other]) {
    const worker = join(each.bin, 'worker');
    each.write(
      worker,
      each
        .read(worker)
        .replace(
          'while IFS= read -r line; do',
          '$& case $line in *"by itself"*) line="git rm -q broken; git commit -qm \'fix: it\'" ;; *) continue ;; esac;',
        ),
    );
    for (const name of 'abc') each.write(join(each.home, `hold-${name}`), '');
  }
  for (const name of 'abc')
    await box.ad(
      'new',
      name,
      '--host',
      'any',
      '--auto',
      '-d',
      '-p',
      `${name === 'b' ? 'touch broken; ' : ''}${committing(name)}`,
    );
  expect((await box.rows()).map(({ host }) => host).sort()).toEqual(['any', 'far', 'near']);
  expect(await box.row('c')).toMatchObject({ stage: 'queued', reason: 'waits for a place on any host' });
  for (const each of [host, other]) await each.must('sh', ['-c', 'rm hold-*']);
  await eventually(() => box.rows()).toEqual([]);
  expect(await box.git('ls-tree', '--name-only', 'main')).toBe('README.md\na\nb\nc');
});

test('a task moves there and back with what is staged and what is not, and each old copy is kept', async () => {
  const { box, host } = await withHost(undefined, { '.gitignore': '.env\nnotes\n', gone: 'x' });
  box.write('.env', 'KEY=1\n');
  const settings = join(box.state, 'settings.toml');
  box.write(settings, `${box.read(settings)}copy_included = true\n`);
  await box.ad(
    'new',
    'trip',
    '-d',
    '-p',
    `${committing('a')}; echo 1 >b; git add b; echo 2 >b; rm gone; ln -s a link; echo mine >notes`,
  );
  await box.ad('wait', 'trip');
  const status = (where) => where.git('-C', where.worktree('trip'), 'status', '--porcelain');
  const before = await status(box);

  await box.ad('move', 'trip', 'far');
  expect([await status(host), existsSync(box.worktree('trip'))]).toEqual([before, false]);
  expect(host.read(host.worktree('trip', '.env'))).toBe('KEY=1\n');
  await eventually(() => box.row('trip')).toMatchObject({ host: 'far', alive: true, state: 'idle_prompt' });
  await host.crash();
  await host.up();
  await eventually(() => box.ad('ls')).toContain('run ad restore');
  await box.ad('restart', 'trip');
  await box.ad('wait', 'trip');
  await host.commit(host.worktree('trip'), { c: 'c' }, 'feat: c');
  host.write(host.worktree('trip', 'd'), 'd');

  await box.ad('move', 'trip', 'local');
  expect([await status(box), existsSync(host.worktree('trip'))]).toEqual(['?? d', false]);
  expect(await subjects(box, 'feat/trip')).toEqual(['feat: c', 'feat: a', 'chore: start']);
  await eventually(() => box.row('trip')).toMatchObject({ host: null, alive: true });
  const [kept] = JSON.parse(await box.ad('undo', '--list', '--json'));
  const { directory } = JSON.parse(await box.ad('undo', kept.id, '--json'));
  expect(box.read(join(directory, 'notes'))).toBe('mine\n');
});

test('a secret that one host may have does not move on to another', async () => {
  const { box, host, start } = await withHost(undefined, { '.gitignore': '.env\n' });
  box.write('.env', 'KEY=1\n');
  const settings = join(box.state, 'settings.toml');
  box.write(settings, `${box.read(settings)}copy_included = true\n`);
  const other = await addHost(box, 'near');
  await start('a', 'echo >.gitignore');
  expect((await box.tryAd('move', 'a', 'near')).stderr).toMatch(/would go to near:\s+\.env/);
  await host.commit(host.worktree('a'), {}, 'feat: all');
  await host.git('-C', host.worktree('a'), 'rm', '-q', '.env');
  expect((await box.tryAd('move', 'a', 'near')).stderr).toMatch(/may hold secrets:\s+\.env/);
  const mirror = join(other.place, 'repos', readdirSync(join(other.place, 'repos'))[0]);
  const secret = await box.git('hash-object', '.env');
  await other.git('-C', mirror, 'cat-file', '-e', await box.git('rev-parse', 'main'));
  expect((await other.run('git', ['-C', mirror, 'cat-file', '-e', secret])).exitCode).toBe(1);
  expect(await box.row('a')).toMatchObject({ host: 'far' });
});

test('a task whose host is gone for good comes back here with what had been fetched', async () => {
  const { box, host, start } = await withHost();
  await start('a', committing('a'));
  await box.ad('sync', 'a');
  await host.crash();
  const settings = join(box.state, 'settings.toml');
  box.write(settings, box.read(settings).replace(/\[hosts\.far\][\s\S]*/, ''));
  await box.ad('rm', 'a', '--force');
  await box.ad('undo');
  expect(await box.row('a')).toMatchObject({ host: null, directory: box.worktree('a') });
  await box.ad('merge', 'a');
  expect(await subjects(box)).toEqual(['feat: a', 'chore: start']);
});

test('its window shows its pane, takes keys, and comes back after a cut', async () => {
  const { box, host, start } = await withHost();
  await start('seen', 'true');
  await attach(box);
  const { pane } = JSON.parse(await box.ad('open', 'seen', '--json'));
  await eventually(() => box.screen(pane)).toContain('agent: ready');
  await eventually(() => box.row('seen')).toMatchObject({ unread: false });
  await host.down();
  await eventually(() => box.screen(pane)).toContain('comes back by itself');
  await host.up();
  await eventually(() => box.screen(pane)).toContain('agent: ready');
  await box.tmux('send-keys', '-t', pane, 'touch typed', 'Enter');
  await eventually(() => existsSync(host.worktree('seen', 'typed'))).toBe(true);
  await box.ad('rm', 'seen', '--force');
  await eventually(() => box.windows()).not.toContain('seen@far');
});

test("the user's own hooks and ignore rules hold on a host, and what only it has is not erased unasked", async () => {
  const { box, host } = await withHost();
  const refusing = '#!/bin/sh\n! git diff --cached | grep -q SECRET\n';
  const tryCommit = (name, text, message = 'feat: x') =>
    host.run('sh', ['-c', `echo ${text} >file; touch debug.log; git add -A; git commit -qm '${message}'`], {
      cwd: host.worktree(name),
    });
  box.write(join(box.home, '.config/git/ignore'), '*.log\n');
  box.write('.git/hooks/pre-commit', refusing);
  await box.ad('new', 'a', '--host', 'far', '-a', 'shell', '-d');
  expect((await tryCommit('a', 'SECRET')).exitCode).toBe(1);
  expect((await tryCommit('a', 'fine', 'no convention')).exitCode).toBe(1);
  expect((await tryCommit('a', 'fine')).exitCode).toBe(0);
  await host.must('sh', ['-c', 'git branch aside; echo more >file; git stash'], { cwd: host.worktree('a') });
  await box.ad('merge', 'a');
  expect(await box.git('ls-tree', '--name-only', 'main')).toBe('README.md\nfile');

  box.write('.husky/_/.gitignore', '*\n');
  box.write('.husky/_/pre-commit', refusing.replace('SECRET', 'OTHER'));
  await box.git('config', '--replace-all', 'core.hooksPath', '.husky/_');
  await box.ad('new', 'b', '--host', 'far', '-a', 'shell', '-d');
  expect((await tryCommit('b', 'OTHER')).exitCode).toBe(1);
  expect((await tryCommit('b', 'SECRET', 'no convention')).exitCode).toBe(1);
  expect((await tryCommit('b', 'SECRET')).exitCode).toBe(0);
  await box.ad('merge', 'b');
  expect((await box.tryAd('host', 'rm', 'far')).stderr).toMatch(
    /not landed: a stash in \S+, the branch aside in \S+\.\n/,
  );
});

test('a host has the base that a conflict speaks of, keeps its own ignore rules, and gets no secret that is no longer ignored', async () => {
  const { box, host } = await withHost(undefined, { '.gitignore': '.env\n' });
  await box.ad('new', 'a', '--host', 'far', '-a', 'shell', '-d');
  const there = (script) => host.must('sh', ['-c', script], { cwd: host.worktree('a') });
  await there('echo link >>"$(git rev-parse --git-path info/exclude)"; touch link');
  await there('echo a >README.md; git commit -qam "feat: a"');
  await box.commit(box.repo, { 'README.md': 'b' }, 'feat: b');
  expect((await box.tryAd('merge', 'a')).stderr).toMatch(/git rebase main\nThat is on far/);
  expect(await there('git status --short; git log -1 --format=%s main')).toBe('feat: b');

  box.write('.env', 'KEY=1\n');
  await box.ad('new', 'b', '-a', 'shell', '-d');
  box.write(box.worktree('b', '.gitignore'), 'dist\n');
  expect((await box.tryAd('move', 'b', 'far')).stderr).toMatch(/would go to far:\s+\.env/);
  await box.commit(box.worktree('b'), {}, 'feat: scaffold');
  await box.git('-C', box.worktree('b'), 'rm', '-q', '--cached', '.env');
  await box.commit(box.worktree('b'), { '.gitignore': '.env\n' }, 'fix: ignore it');
  expect((await box.tryAd('move', 'b', 'far')).stderr).toMatch(/may hold secrets:\s+\.env/);
});

test("a landing's failure here outweighs a pass of the same commit on its host", async () => {
  const { box, start } = await withHost();
  await start('a', committing('a'));
  await box.ad('test', 'a');
  await eventually(() => box.row('a')).toMatchObject({ tests: 'passed' });
  await box.commit(box.repo, { broken: '' }, 'feat: break it');
  expect((await box.tryAd('merge', 'a')).exitCode).toBe(1);
  expect(await box.row('a')).toMatchObject({ tests: 'failed' });
});

test("commits off the task's branch show, advice names the host, and what a host cannot fetch is refused", async () => {
  const { box, host, start } = await withHost();
  await box.commit(box.repo, { leak: '' }, 'feat: leak');
  await start('a', `git switch -qc own && ${committing('a')}`);
  await eventually(() => box.rows('--git')).toMatchObject([{ ahead: 1, ready: false }]);
  await start('b', committing('b'));
  const stray = host.write(host.worktree('b', 'stray'), '');
  await eventually(() => box.tryAd('rm', 'b').then(({ stderr }) => stderr)).toMatch(
    /uncommitted: files on far\s+unmerged/,
  );
  await host.must('rm', [stray]);
  await box.commit(box.repo, { news: 'new' }, 'feat: news');
  await box.ad('send', 'a', 'git show main:news', '--wait');
  expect(host.read(join(host.home, 'worked'))).toBe('new');
  await box.git('reset', '-q', '--hard', 'HEAD~2');
  expect((await box.tryAd('merge', 'b')).stderr).toMatch(
    /run in its worktree: git rebase[\s\S]*on far: ad open b/,
  );
  await box.commit(
    box.repo,
    { '.gitmodules': '[submodule "lib"]\npath = lib\nurl = ../lib.git\n' },
    'chore: lib',
  );
  expect((await box.tryAd('new', 'c', '--host', 'far')).stderr).toMatch(
    /relative address[\s\S]*\.\.\/lib\.git/,
  );
});

test('a child that comes back after its parent has moved does not land on the copy of that branch', async () => {
  const { box } = await withHost();
  await taskWith(box, 'parent', { parent: '' });
  await taskWith(box, 'child', { child: '' }, { base: 'parent' });
  await box.ad('rm', 'child', '--force');
  await taskWith(box, 'other');
  await box.ad('new', 'later', '--base', 'parent', '--after', 'other', '-p', 'true');
  expect((await box.tryAd('move', 'parent', 'far')).stderr).toContain('is part of a stack');
  await box.ad('rm', 'later');
  await box.ad('move', 'parent', 'far');
  await box.ad('undo', 'child');
  expect(await refusal(box, 'child')).toContain('ad move parent local');
});

test('rivals on a host are compared by the tests of their files as they are', async () => {
  const { box } = await withHost();
  await box.ad('new', 'job', '-d', '--host', 'far', '--tries', '2', '-p', committing('answer'));
  await box.ad('wait', 'job-1', 'job-2');
  const verdicts = async () => JSON.parse(await box.ad('compare', 'job', '--json')).map(({ tests }) => tests);
  expect(await verdicts()).toEqual(['passed', 'passed']);
  await box.ad('send', 'job-2', '--wait', 'touch broken');
  expect(await verdicts()).toEqual(['passed', 'failed']);
});

test('a remote task is not rewound while it is being merged', async () => {
  const { box, start } = await withHost(
    '[test]\ncommand = "touch ~/testing; until test -e ~/go; do sleep 0.1; done"',
  );
  await start('a', committing('a'));
  const merging = box.ad('merge', 'a');
  await eventually(() => existsSync(join(box.home, 'testing'))).toBe(true);
  expect((await box.tryAd('rewind', 'a')).stderr).toContain('"ad merge" is at work on a');
  box.write(join(box.home, 'go'), '');
  await merging;
  expect(box.read('a')).toBe('a\n');
});
