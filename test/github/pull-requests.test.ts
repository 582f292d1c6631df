import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pullRequest, pullRequestLines } from '../../src/app/pull-request.ts';
import { remove } from '../../src/app/remove.ts';
import { undo } from '../../src/app/undo.ts';
import { describeError } from '../../src/errors.ts';
import { isRunning, signal, until } from '../../src/host/processes.ts';
import { contextIn, newTask } from '../support/context.ts';
import { onGitHub, withWork } from '../support/github.ts';
import { addOrigin } from '../support/github-server.ts';
import { eventually, land, refusal, sh } from '../support/landing.ts';
import { workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';

const URL = 'https://github.example/acme/app/pull/1';
const propose = (box, options) => pullRequest(contextIn(box), { ref: 'login', ...options });
const start = (box, options) => newTask(contextIn(box), { agent: 'shell', ...options });
const refusalOf = (work) => work.then(() => 'It went through.', describeError);

/** For what needs a remote, but no gh. */
async function withOrigin() {
  const box = await workplace();
  return { box, github: await addOrigin(box) };
}

test('ad pr opens one pull request, with its title as data, then shows its checks and review', async () => {
  const { box, github, head } = await withWork();
  const title = '--web $(touch x) "quoted"';
  expect(JSON.parse(await box.ad('pr', 'login', '--title', title, '--json'))).toMatchObject({
    url: URL,
    created: true,
  });
  expect(github.tip('feat/login')).toBe(await head());
  github.review('writer', 'changes_requested');
  github.check('unit', 'failure');
  github.status('deploy', 'pending');
  const lines = pullRequestLines(await propose(box));
  expect(lines).toEqual([`${URL}  #1 checks failing, changes requested`, '  failed: unit']);
  expect(github.pulls()).toMatchObject([{ title, body: 'People asked.', baseRefName: 'main' }]);
  expect(await box.row('login')).toMatchObject({
    pr_url: URL,
    pr_checks: 'failing',
    pr_review: 'changes_requested',
  });
  expect(await box.ad('ls')).toContain('#1 checks failing');
});

test('nothing is pushed while work is uncommitted, a test fails or a message is wrong', async () => {
  const { box, github, directory } = await withWork();
  box.write(join(directory, 'broken'), '');
  expect(await refusalOf(propose(box))).toMatch(/uncommitted work/);
  await box.commit(directory, {}, 'feat: break it');
  expect(await refusalOf(propose(box))).toMatch(/tests failed/);
  await box.commit(directory, { more: '' }, 'stuff');
  expect(await refusalOf(propose(box))).toMatch(/commit-lint/);
  expect(github.tip('feat/login')).toBe('');
});

test("a rewritten branch replaces its own commits, but never another's, even once fetched", async () => {
  const { box, github, directory, head } = await withWork();
  await box.git('push', '-q', 'origin', 'feat/login');
  github.open('feat/login');
  await box.git('-C', directory, 'commit', '--amend', '-qm', 'feat: add a login form');
  await propose(box);
  expect(github.tip('feat/login')).toBe(await head());
  await github.push('feat/login', { theirs: '' });
  await box.git('fetch', '-q');
  await box.commit(directory, { ours: '' }, 'feat: go on');
  expect(await refusalOf(propose(box))).toMatch(/git pull --rebase origin feat\/login/);
});

test('a refused push and a signed-out or missing gh name their cause', async () => {
  const { box, github } = await withWork();
  box.write(join(github.origin, 'hooks/pre-receive'), '#!/bin/sh\necho "Permission denied" >&2; exit 1\n');
  expect(await refusalOf(propose(box))).toMatch(/Permission denied[\s\S]*gh auth setup-git/);
  box.env.GH_ENTERPRISE_TOKEN = 'revoked';
  expect(await refusalOf(propose(box))).toMatch(/401[\s\S]*gh auth login/);
  box.env.GH_ENTERPRISE_TOKEN = '';
  expect(await refusalOf(propose(box))).toMatch(/not signed in[\s\S]*gh auth login/);
  rmSync(join(box.bin, 'gh'));
  const withoutGh = contextIn(box, { env: { ...box.env, PATH: box.bin } });
  expect(await refusalOf(pullRequest(withoutGh, { ref: 'login' }))).toMatch(
    /gh is not on PATH[\s\S]*cli.github.com/,
  );
});

test('--merge opens and merges from a single-branch clone with two remotes, and the task can then go', async () => {
  const { box, github } = await withWork();
  await box.git('remote', 'set-branches', 'origin', 'main');
  await box.git('remote', 'add', 'other', 'git@github.example:visitor/app.git');
  await github.push('main', { harmless: '' });
  expect(await box.ad('pr', 'login', '--merge')).toContain('#1 merged');
  await expect.poll(() => box.row('login')).toMatchObject({ state: 'merged' });
  await remove(contextIn(box), { ref: 'login' });
});

test('a merge on the website pins a task that has no session, after the watcher was lost', async () => {
  const { box, github } = await withWork();
  await remove(contextIn(box), { ref: 'login', force: true });
  await undo(contextIn(box), {});
  await propose(box);
  expect(await box.row('login')).toMatchObject({ state: 'pr', alive: false });
  await expect.poll(() => isRunning(box.watcherPid)).toBe(true);
  const lost = box.watcherPid;
  signal(lost, 'SIGSTOP');
  github.merge('rebase');
  signal(lost, 'SIGKILL');
  await until(() => !isRunning(lost), 10_000);
  await expect.poll(() => box.row('login')).toMatchObject({ state: 'merged', pr_url: URL });
});

test("an agent's own pull request is recorded, survives /clear, and loses its pin when closed", async () => {
  const { box, github } = await onGitHub();
  const agent = await agentTask(box, 'login');
  const ran = (command, fields) =>
    agent.fire('PostToolUse', { tool_name: 'Bash', tool_input: { command }, ...fields });
  await github.push('feat/login', { login: '' });
  github.open('feat/login');
  await ran('gh pr create --fill');
  await expect.poll(() => box.record(agent.id)).toMatchObject({ pinned_state: 'pr', pr_url: URL });
  await agent.fire('SessionEnd', { reason: 'clear' });
  await agent.fire('SessionStart', { session_id: 'cleared', source: 'clear' });
  expect(await box.row('login')).toMatchObject({ session_id: 'cleared', state: 'pr', pr_url: URL });
  github.close();
  await ran('gh pr close', { session_id: 'cleared' });
  await expect.poll(() => box.record('cleared')).toMatchObject({ pinned_state: null, pr_url: null });
});

test('ad new --branch takes up a local or a remote branch, which ad rm keeps', async () => {
  const { box, github } = await withOrigin();
  await box.git('branch', 'fix/typo');
  await github.push('search', { search: 'theirs' });
  for (const branch of ['fix/typo', 'origin/search']) await start(box, { branch });
  expect(await box.row('typo')).toMatchObject({ kind: 'fix', branch: 'fix/typo' });
  expect(box.read(box.worktree('search', 'search'))).toBe('theirs');
  expect(await refusalOf(start(box, { branch: 'nope' }))).toMatch(/no branch "nope"/);
  expect(await refusalOf(start(box, { branch: 'main' }))).toMatch(/is the base/);
  await remove(contextIn(box), { ref: 'typo' });
  expect(await box.git('branch', '--list', 'fix/typo')).toContain('fix/typo');
});

test("the remote is reached with git's settings from the environment, and a strict safe.bareRepository", async () => {
  const { box, github } = await withOrigin();
  await github.push('search', { search: 'theirs' });
  await box.git('config', '--global', 'safe.bareRepository', 'explicit');
  const settings = ['credential.helper=!true', 'core.sshCommand=ssh', 'url.a.insteadOf=b', 'own.key=1'];
  const env = {
    GIT_CONFIG_COUNT: '4',
    GIT_SSH_COMMAND: 'ssh',
    GIT_ASKPASS: 'true',
    EDITOR: 'vi',
    PAGER: 'cat',
  };
  for (const [index, setting] of settings.entries())
    [env[`GIT_CONFIG_KEY_${index}`], env[`GIT_CONFIG_VALUE_${index}`]] = setting.split('=');
  const result = await box.run('ad', ['new', '--branch', 'origin/search', '-d', '-a', 'shell'], { env });
  expect(result).toMatchObject({ exitCode: 0, stderr: expect.not.stringContaining('simple-git') });
  expect(box.read(box.worktree('search', 'search'))).toBe('theirs');
});

test('a failed ad new --branch leaves the branch as it was', async () => {
  const { box } = await withOrigin();
  await box.git('branch', 'search');
  box.write('.git/info/attributes', '* filter=broken\n');
  await box.git('config', 'filter.broken.required', 'true');
  await box.git('config', 'filter.broken.smudge', 'false');
  expect(await box.tryAd('new', '--branch', 'search', '-d', '-a', 'shell')).toMatchObject({ exitCode: 1 });
  expect([await box.rows(), await box.git('branch', '--list', 'search')]).toEqual([[], '  search']);
});

test("a pull request opens from a clone that knows only the fork, and is tested on upstream's base", async () => {
  const { box, github } = await withWork();
  github.fork('dev');
  await box.git('remote', 'set-url', 'origin', 'git@github.example:dev/app.git');
  await box.git('config', 'remote.origin.gh-resolved', 'acme/app');
  await github.push('main', { broken: '' });
  expect(await refusalOf(propose(box, { merge: true }))).toMatch(/tests failed/);
  expect(github.pulls()).toMatchObject([{ state: 'OPEN', owner: 'dev', headRefName: 'feat/login' }]);
});

test.each(['acme', 'visitor'])(
  'ad new --pr takes up a branch of %s, and ad pr pushes back to it',
  async (owner) => {
    const { box, github } = await onGitHub();
    const source = owner === 'acme' ? github.origin : github.fork(owner);
    await github.push('patch', { patch: 'theirs' }, source);
    github.open(`${owner}:patch`);
    const { name, directory } = await start(box, { pr: '1' });
    expect([(await box.row(name)).pr_url, box.read(join(directory, 'patch'))]).toEqual([URL, 'theirs']);
    await box.commit(directory, { patch: 'ours' }, 'fix: mend the patch');
    await propose(box, { ref: name });
    expect(github.tip('patch', source)).toBe(await box.git('-C', directory, 'rev-parse', 'HEAD'));
    expect(github.pulls()).toHaveLength(1);
  },
);

test('a commit that somebody has forced off the pull request is not pushed again, even rebased', async () => {
  const { box, github, directory } = await withWork();
  await propose(box);
  const before = github.tip('feat/login');
  await github.push('feat/login', { key: 'secret' });
  await box.git('-C', directory, 'pull', '-q');
  github.git(github.origin, 'update-ref', 'refs/heads/feat/login', before);
  expect(await refusalOf(propose(box))).toMatch(/taken off origin.feat.login:\n\w+ feat: theirs/);
  await box.git('-C', directory, 'rebase', '-q', '--force-rebase', '--signoff', 'main');
  expect(await refusalOf(propose(box))).toContain('taken off');
  expect(github.tip('feat/login')).toBe(before);
  await box.git('-C', directory, 'reset', '-q', '--hard', 'HEAD~');
  expect(await propose(box)).toMatchObject({ pushed: true });
});

test('a commit that the user has dropped, and the pull request still has, gets a warning', async () => {
  const { box, directory } = await withWork();
  await box.commit(directory, { more: '' }, 'feat: more');
  await propose(box);
  await box.git('-C', directory, 'reset', '-q', '--hard', 'HEAD~');
  const context = contextIn(box);
  await pullRequest(context, { ref: 'login' });
  expect(context.said.join()).toContain('git push --force-with-lease');
});

test('a pull request is not merged with commits of the base that were never pushed', async () => {
  const { box } = await onGitHub();
  await box.commit(box.repo, { local: '' }, 'feat: local');
  await box.commit((await start(box, { words: ['login'] })).directory, { login: '' }, 'feat: login');
  expect(await refusalOf(propose(box, { merge: true }))).toMatch(/main that the remote lacks:.*push main/s);
});

test('what was taken off the base is not published with a pull request', async () => {
  const { box, github } = await onGitHub();
  await box.commit(box.repo, { secret: '' }, 'feat: secret');
  await box.commit((await start(box, { words: ['login'] })).directory, { login: '' }, 'feat: login');
  await box.git('reset', '-q', '--hard', 'HEAD~');
  expect([await refusalOf(propose(box)), github.tip('feat/login')]).toEqual([
    expect.stringContaining('taken off main'),
    '',
  ]);
});

test.each([
  ['commit', 'git commit -qm "feat: theirs" --author "Writer <writer@example.com>"'],
  ['amendment', 'git commit -q --amend --no-edit'],
])("a pull that is undone is no leave to force over somebody else's %s", async (_, commit) => {
  const { box, github, directory } = await withWork();
  await propose(box);
  await sh(
    box,
    box.home,
    `git clone -qb feat/login ${github.origin} theirs; cd theirs; git config user.email writer@example.com
    touch theirs; git add .; ${commit}; git push -qf`,
  );
  const theirs = github.tip('feat/login');
  await box.commit(directory, { more: '' }, 'feat: more');
  await sh(box, directory, 'git pull -q --rebase; git reset -q --hard ORIG_HEAD');
  expect([await refusalOf(propose(box)), github.tip('feat/login')]).toEqual([
    expect.stringContaining('lacks'),
    theirs,
  ]);
});

test('a task does not land without what others have done to its pushed branch', async () => {
  const { box, github, directory } = await withWork();
  await propose(box);
  const before = github.tip('feat/login');
  await github.push('feat/login', { fix: '' });
  expect(await refusal(box, 'login', { push: true })).toMatch(/login lacks:\n\w+ feat: theirs/);
  await box.ad('merge', 'login', '--auto');
  await eventually(async () => (await box.row('login')).landing).toMatchObject({ step: 'stopped' });
  await sh(box, directory, 'git pull -q --rebase');
  github.git(github.origin, 'update-ref', 'refs/heads/feat/login', before);
  expect(await refusal(box, 'login', { push: true })).toContain('taken off origin/feat/login');
  await sh(box, directory, 'git reset -q --hard HEAD~; git commit -q --amend -m "feat: reworded"');
  await land(box, 'login', { push: true });
  expect(github.git(github.origin, 'log', '-1', '--format=%s', 'main')).toBe('feat: reworded');
});

test('what has been forced off the base since the last fetch is not published either', async () => {
  const { box, github } = await onGitHub();
  const before = github.tip('main');
  await github.push('main', { secret: '' });
  await box.git('pull', '-q', '--ff-only');
  await box.commit((await start(box, { words: ['login'] })).directory, { login: '' }, 'feat: login');
  github.git(github.origin, 'update-ref', 'refs/heads/main', before);
  expect([await refusalOf(propose(box)), github.tip('feat/login')]).toEqual([
    expect.stringContaining('taken off origin/main'),
    '',
  ]);
});

test('commits that only the local base has are not published without a word', async () => {
  const { box, directory } = await withWork();
  await box.commit(box.repo, { mine: '' }, 'feat: mine');
  await box.git('-C', directory, 'rebase', '-q', 'main');
  expect((await box.tryAd('pr', 'login')).stderr).toContain(
    'also has 1 commit of main that you have not pushed',
  );
});
