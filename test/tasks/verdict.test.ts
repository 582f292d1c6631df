import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { refusedBy } from '../gates/gits.ts';
import { land, refusal, sh, testedProject } from '../support/landing.ts';
import { shellTask, workplace } from '../support/setup.ts';

test('a pass that rests on an ignored file lands nothing, by ad or by hand', async () => {
  const { box, a } = await testedProject('sh main.sh', { '.gitignore': 'lib/\n', 'main.sh': '' });
  await box.commit(a, { 'src/lib/util.sh': 'true', 'main.sh': '. ./src/lib/util.sh' }, 'feat: use util');
  box.write('.git/info/exclude', '/.agents/skills/agent-dashboard\n');
  box.write(join(a, '.agents/skills/agent-dashboard'), '');
  expect((await box.tryAd('test', 'a')).stderr).toContain('without: src/lib/');
  await box.ad('init');
  box.write('src/lib/util.sh', 'true');
  expect(await box.run('git', ['merge', '--no-ff', '--no-edit', 'feat/a'])).toMatchObject(refusedBy('test'));
  await box.git('merge', '--abort');
  expect(await refusal(box, 'a')).toMatch(/failed in a clean checkout[\s\S]*in no commit: src\/lib\//);
});

test('a failure withdraws a pass, shows on the row, and names its case and its log', async () => {
  const cases = Array.from(
    { length: 60 },
    (_, n) =>
      `test('case ${n}', () => assert(${n !== 1} || !exists(process.env.HOME + '/down'), 'it is down'));`,
  );
  const head =
    "const { test } = require('node:test'), assert = require('assert'), exists = require('fs').existsSync;";
  const { box, a } = await testedProject('node --test');
  await box.commit(a, { 'a.test.js': [head, ...cases].join('\n') }, 'test: add cases');
  await land(box, 'a', { dryRun: true });
  expect(await box.rows('--git')).toMatchObject([{ ready: true, tests: 'passed', base: 'main' }]);

  box.write(join(box.home, 'down'), '');
  expect((await box.tryAd('test', 'a')).stderr).toContain('it is down');
  expect(await box.rows('--git')).toMatchObject([{ ready: false, tests: 'failed' }]);
  expect(await box.ad('ls')).toContain('tests failed');
  const said = await refusal(box, 'a');
  expect(said).toMatch(/case 1\b[\s\S]*it is down/);
  expect(readFileSync(/output is in (.*)/.exec(said)[1], 'utf8')).toMatch(/case 0[\s\S]*case 59/);

  box.write(join(a, 'new'), '');
  expect([(await box.row('a')).tests, (await box.rows('--git'))[0].tests]).toEqual(['failed', null]);
});

test('nothing that an earlier merge left or hid counts for a later one', async () => {
  const build = 'mkdir -p out && cp src/* out/ && sh out/main && git update-index --assume-unchanged flag';
  const files = { '.gitignore': 'out/\n', 'src/main': '. out/util', 'src/util': '', flag: '' };
  const { box, a } = await testedProject(build, files);
  await box.commit(a, { one: '' }, 'feat: one');
  await land(box, 'a', { keep: true });
  await sh(box, a, 'git mv src/util src/helper; git commit -m "refactor: rename"');
  expect(await refusal(box, 'a')).toContain('out/util');
});

test('a sparse primary checkout hides nothing, not even the settings', async () => {
  const check = 'for f in */ok; do grep -q yes "$f" || exit; done';
  const { box, a } = await testedProject(check, { 'web/ok': 'yes', 'api/ok': 'yes' });
  await box.git('sparse-checkout', 'set', '--no-cone', '/web/');
  await box.commit(a, { 'api/ok': 'no' }, 'feat: break');
  expect(await refusal(box, 'a')).toContain('The tests failed');
  await box.commit(a, { 'api/ok': 'yes, again' }, 'fix: mend');
  await land(box, 'a');
  expect([await box.git('show', 'main:api/ok'), existsSync(join(box.repo, 'api'))]).toEqual([
    'yes, again',
    false,
  ]);
});

test("the tests' environment leads into no other checkout", async () => {
  const { box, a } = await testedProject('env >~/env; false');
  await box.commit(a, { one: '' }, 'feat: one');
  await sh(box, box.home, 'ln -s app link');
  Object.assign(box.env, {
    VIRTUAL_ENV: `${box.repo}/.venv`,
    PATH: `${box.home}/link/.venv/bin:${box.env.PATH}:${a}/bin`,
    DATABASE_URL: `sqlite:///${box.repo}/db`,
    RUBYOPT: `-I${box.repo}`,
    PYTEST_ADDOPTS: '-k nothing',
    MAKEFLAGS: '-i',
    GNUMAKEFLAGS: '-j2 -n',
    KEPT: `${box.repo}-data`,
  });
  expect(await refusal(box, 'a')).toContain('without part of PATH, VIRTUAL_ENV');
  const seen = box.read(join(box.home, 'env'));
  expect(seen).not.toMatch(/VIRTUAL_ENV|DATABASE_URL|RUBYOPT|PYTEST_ADDOPTS|MAKEFLAGS|\.venv|app\/a\/bin/);
  expect(seen).toContain(`KEPT=${box.repo}-data`);
  expect(seen).toContain(`PATH=${box.bin}:`);
});

test.runIf(existsSync('/usr/bin/python3') || process.env.AD_TEST_NO_SKIPS)(
  'an editable install of the primary checkout imports the code under test',
  async () => {
    const { box, a } = await testedProject('python3 -c "import shop"', {
      'pyproject.toml': '',
      'src/shop.py': '',
      '.gitignore': '__pycache__',
    });
    const site = await box.must('python3', ['-c', 'import site; print(site.getusersitepackages())']);
    box.write(join(site, '__editable__.shop.pth'), `${box.repo}/src\n`);
    await box.commit(a, { 'src/shop.py': 'raise Exception("of the task")' }, 'feat: break');
    expect(await refusal(box, 'a')).toContain('of the task');
    await box.commit(a, { 'src/shop.py': 'fine = 1' }, 'fix: mend');
    await land(box, 'a');
  },
);

test('with worktrees inside the primary checkout, its packages are out of reach', async () => {
  const files = { '.gitignore': '.trees\nnode_modules\n', 'main.js': '' };
  const { box, a } = await testedProject('node main.js', files, '[worktrees]\ndir = ".trees"');
  box.write('node_modules/left/index.js', '');
  await box.commit(a, { 'main.js': "require('left')" }, 'feat: use it');
  expect(await refusal(box, 'a')).toContain("Cannot find module 'left'");
});

test('the gates come from the base, whatever the primary checkout shows', async () => {
  const box = await workplace();
  await box.git('branch', 'old');
  await box.commit(box.repo, { '.ad.toml': '[test]\ncommand = "false"' }, 'chore: test');
  await box.ad('trust');
  await box.commit(await shellTask(box, 'a'), { one: '' }, 'feat: one');
  await box.git('switch', '-q', 'old');
  expect(await refusal(box, 'a')).toContain('The tests failed');
  await box.commit(box.repo, { '.ad.toml': '[gates]\ntest = false' }, 'chore: off');
  expect(await refusal(box, 'a')).toContain('The tests failed');
});

test('a task that corrects the test command lands by it, once the user has accepted it', async () => {
  const { box, a } = await testedProject('false');
  await box.commit(a, { '.ad.toml': '[test\n' }, 'fix: correct it');
  expect(await refusal(box, 'a')).toContain('.ad.toml, line 1');
  await box.commit(a, { '.ad.toml': '[test]\ncommand = "echo new"' }, 'fix: correct it');
  await box.ad('trust');
  expect(await refusal(box, 'a')).toMatch(/not accepted[\s\S]*echo new/);
  expect((await box.tryAd('test', 'a')).exitCode).toBe(1);
  await box.must('ad', ['trust'], { cwd: a });
  expect(await box.ad('test', 'a')).toContain('new');
  expect(await box.rows('--git')).toMatchObject([{ ready: true }]);
  await land(box, 'a');
});

test.each([false, true])(
  'the user may commit the settings alone on main, and an agent may not (strict: %s)',
  async (strict) => {
    const box = await workplace();
    box.write('.ad.toml', `[gates]\nstrict = ${strict}\n`);
    await box.ad('init');
    await box.git('add', '.');
    const commit = (env) => box.run('git', ['commit', '-am', 'chore: set up ad'], { env });
    expect(await commit({ AD_LAUNCH: 'x' })).toMatchObject(refusedBy('main-commit'));
    expect(await commit()).toMatchObject({ exitCode: 0 });
    for (const file of ['.ad.toml', 'README.md']) box.write(file, '# more\n');
    expect(await commit()).toMatchObject(refusedBy('main-commit'));
  },
);

test('installed dependencies are kept only while they are as the install left them', async () => {
  const check = 'test ! -e node_modules/added && test ! -s node_modules/left/index.js && sh after';
  const files = {
    '.gitignore': 'node_modules\n',
    'package-lock.json': '{}',
    'package.json': '{}',
    schema: 'one',
    after: '',
  };
  const { box, a } = await testedProject(check, files, '[worktrees]\nsetup = ["npm ci"]');
  await box.must('rm', [join(box.bin, 'npm')]);
  box.write(
    join(box.bin, 'npm'),
    '#!/bin/sh\nprintf . >>~/installs; cat schema; mkdir -p node_modules/left; : >node_modules/left/index.js',
  );
  const installsAfter = async (change) => {
    await box.commit(a, change, 'feat: more');
    await land(box, 'a', { keep: true });
    return box.read(join(box.home, 'installs')).length;
  };
  expect(await installsAfter({ after: 'touch node_modules/added' })).toBe(1);
  expect(await installsAfter({ after: 'echo patched >node_modules/left/index.js' })).toBe(1);
  expect(await installsAfter({ after: '' })).toBe(2);
  const keepsAccessTimes = statSync(box.worktree('_landing', 'schema')).atimeMs > 0;
  const installs = await installsAfter({ schema: 'two' });
  expect(installs).toBe(keepsAccessTimes ? 3 : 2);
  box.env.TMUX_PANE = '%99';
  expect(await installsAfter({ 'src/new.js': '' })).toBe(installs);
  box.env.CFLAGS = '-DNDEBUG';
  expect(await installsAfter({ 'src/other.js': '' })).toBe(installs + 1);
  expect(await installsAfter({ 'left.config.json': '' })).toBe(installs + 2);
  expect(await installsAfter({ 'package.json': '{"bin":"./bin/cli.js"}' })).toBe(installs + 3);
  expect(await installsAfter({ 'bin/cli.js': '' })).toBe(installs + 4);
  expect(await installsAfter({ 'package.json': '{"scripts":{"prepare":"tsc"}}' })).toBe(installs + 5);
  expect(await installsAfter({ 'src/source.ts': '' })).toBe(installs + 6);
});

test('a file that is added to a folder which the install copies makes for a new install', async () => {
  const lock = {
    '.gitignore': 'node_modules\n',
    'package-lock.json': '{}',
    'package.json': '{}',
    'lib/one': '',
  };
  const { box, a } = await testedProject(
    'test ! -e node_modules/lib/bad',
    lock,
    '[worktrees]\nsetup = ["npm ci"]',
  );
  await box.must('rm', [join(box.bin, 'npm')]);
  box.write(
    join(box.bin, 'npm'),
    '#!/bin/sh\nrm -rf node_modules; mkdir node_modules; cp -R lib node_modules',
  );
  await box.commit(a, { other: '' }, 'feat: other');
  await land(box, 'a', { keep: true });
  // Where the disk keeps no access times, only npm's own setting tells.
  if (statSync(box.worktree('_landing', 'lib/one')).atimeMs === 0) {
    await box.commit(a, { '.npmrc': 'install-links=true\n' }, 'chore: copy');
    await land(box, 'a', { keep: true });
  }
  await box.commit(a, { 'lib/bad': '' }, 'feat: bad');
  expect(await refusal(box, 'a')).toContain('The tests failed');
});

test('test runners are told not to repeat a cached verdict, and keep their stored flags', async () => {
  const check = 'test "$GOFLAGS $TURBO_FORCE" = "-tags=x -count=1 true"';
  const { box, a } = await testedProject(check, { 'api/go.mod': '' });
  box.write(join(box.bin, 'go'), '#!/bin/sh\n[ "$*" = "env GOFLAGS" ] && echo -tags=x -run=One');
  await box.commit(a, { more: '' }, 'feat: more');
  await land(box, 'a');
  expect(box.read('more')).toBe('');
});

test('a set-up that the user has not accepted is not passed over', async () => {
  const { box, a } = await testedProject('true');
  await box.commit(a, { 'package.json': '{"dependencies":{"left":"1"}}' }, 'feat: depend');
  expect(await refusal(box, 'a')).toMatch(/set-up command[\s\S]*npm install --no-package-lock/);
});

test('a committed link into another checkout is refused before anything runs', async () => {
  const { box, a } = await testedProject('rm fixtures/db', { '.gitignore': 'data\n' });
  box.write('data/db', 'precious');
  await sh(
    box,
    a,
    'ln -s ../../../app/data fixtures; ln -s /dev/null void; git add .; git commit -m "feat: link"',
  );
  expect(await refusal(box, 'a')).toMatch(/another checkout.*\s+fixtures\n(?!\s*void)/);
  expect(box.read('data/db')).toBe('precious');
});

test("the user's own ignore-scripts hides no pretest, and a pass holds only for the same tool variables", async () => {
  const scripts = { pretest: 'test ! -e broken', test: 'test -z "$NODE_FAIL"' };
  const { box, a } = await testedProject('npm test', { 'package.json': JSON.stringify({ scripts }) });
  box.write(join(box.home, '.npmrc'), 'ignore-scripts=true\nupdate-notifier=false\n');
  await box.commit(a, { sound: '' }, 'feat: add');
  await land(box, 'a', { dryRun: true });
  expect((await box.run('ad', ['merge', 'a'], { env: { NODE_FAIL: '1' } })).stderr).toContain('tests failed');
  await box.commit(a, { broken: '' }, 'feat: break');
  expect(await refusal(box, 'a')).toContain('tests failed');
});

test('a task from whose files another test command is inferred is tested with that', async () => {
  const box = await workplace({ Makefile: 'test:\n\ttrue\n' });
  await box.ad('trust');
  const a = await shellTask(box, 'a');
  await box.commit(a, { 'package.json': '{"scripts":{"test":"false"}}' }, 'feat: add scripts');
  expect(await refusal(box, 'a')).toContain('ad trust');
  await box.must('ad', ['trust'], { cwd: a });
  expect(await refusal(box, 'a')).toContain('"npm test" exited');
});

test.runIf(existsSync('/usr/bin/git-lfs') || process.env.AD_TEST_NO_SKIPS)(
  'the tests see large files, though git was told to leave pointers',
  async () => {
    const { box, a } = await testedProject('! grep BAD a.csv', { '.gitattributes': '*.csv filter=lfs\n' });
    await box.git('lfs', 'install', '--skip-repo', '--skip-smudge');
    await box.commit(a, { 'a.csv': 'BAD' }, 'feat: add data');
    expect(await refusal(box, 'a')).toContain('tests failed');
    await box.commit(a, { 'a.csv': 'good' }, 'fix: mend it');
    await land(box, 'a');
  },
);

test("npm's lenient variables are left out, and a change to its settings withdraws a pass", async () => {
  const { box, a } = await testedProject('test -n "$npm_config_legacy_peer_deps" || test -e ~/.npmrc');
  await box.commit(a, { more: '' }, 'feat: add');
  const lenient = await box.run('ad', ['merge', 'a'], { env: { npm_config_legacy_peer_deps: 'true' } });
  expect(lenient.stderr).toContain('without npm_config_legacy_peer_deps');
  box.write(join(box.home, '.npmrc'), '');
  await land(box, 'a', { dryRun: true });
  await sh(box, box.home, 'rm .npmrc');
  expect(await refusal(box, 'a')).toContain('tests failed');
});

test("a tarball that only npm's cache has does not pass for a dependency", async () => {
  const files = {
    '.gitignore': 'node_modules\n*.tgz\n',
    'package.json': '{}',
    'dep/package.json': '{"name":"dep","version":"1.0.0"}',
  };
  const { box, a } = await testedProject('true', files, '[worktrees]\nsetup = ["npm ci"]');
  Object.assign(box.env, {
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
    npm_config_audit: 'false',
  });
  await sh(box, a, 'npm pack ./dep && npm install ./dep-1.0.0.tgz');
  await box.commit(a, {}, 'feat: depend');
  expect(await refusal(box, 'a')).toContain('dep-1.0.0.tgz is in no commit');
  await sh(box, a, 'git add -f *.tgz && git commit -qm "fix: add it"');
  await land(box, 'a', { keep: true });
  await box.commit(a, { 'dep-1.0.0.tgz': 'repacked' }, 'feat: repack');
  expect(await refusal(box, 'a')).toContain('is not the one that the lock file names');
});

test('an install that makes a tracked file executable is run again, though git is told to overlook modes', async () => {
  const files = {
    '.gitignore': 'node_modules\n',
    'package-lock.json': '{}',
    'package.json': '{}',
    'bin/cli': 'true',
  };
  const { box, a } = await testedProject('bin/cli', files, '[worktrees]\nsetup = ["npm ci"]');
  await box.git('config', 'core.fileMode', 'false');
  await box.must('rm', [join(box.bin, 'npm')]);
  box.write(
    join(box.bin, 'npm'),
    '#!/bin/sh\nmkdir -p node_modules/left; : >node_modules/left/a; chmod +x bin/cli',
  );
  for (const name of ['src/one', 'src/two']) {
    await box.commit(a, { [name]: '' }, 'feat: more');
    await land(box, 'a', { keep: true });
  }
  expect(await box.git('ls-tree', '-r', '--name-only', 'main', 'src')).toBe('src/one\nsrc/two');
});

test('files are tested with the line endings that a new clone would give them', async () => {
  const { box, a } = await testedProject('test "$(cat data)" = one', { data: 'one\n' });
  await box.commit(a, { first: '' }, 'feat: first');
  await land(box, 'a', { keep: true });
  await box.commit(a, { '.gitattributes': 'data text eol=crlf\n' }, 'chore: crlf');
  expect(await refusal(box, 'a')).toContain('failed in a clean checkout');
  await box.commit(a, { '.gitattributes': '' }, 'chore: lf');
  await land(box, 'a', { keep: true });
  await box.commit(a, { second: '' }, 'feat: second');
  await box.git('config', 'core.autocrlf', 'true');
  expect(await refusal(box, 'a')).toContain('failed in a clean checkout');
  await box.git('config', 'core.autocrlf', 'false');
  // Here it is the rebase that brings the rule in.
  await box.commit(box.repo, { '.gitattributes': 'data text eol=crlf\n' }, 'chore: crlf again');
  expect(await refusal(box, 'a')).toContain('failed in a clean checkout');
});
