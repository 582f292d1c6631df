import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { withCodex } from './support/codex.ts';

const FINISHED = { state: 'idle_prompt', reason: 'finished' };
const start = async (box, ...args) => JSON.parse(await box.ad('new', ...args, '-d', '--json', '-a', 'codex'));
const becomes = (box, expected) => expect.poll(() => box.row('one')).toMatchObject(expected);

test('the sandbox lets it commit and record a pass, but not change hooks or config', async () => {
  const { box, model } = await withCodex({ '.ad.toml': '[test]\ncommand = "true"\n' });
  await box.ad('trust');
  // Codex runs commands in a login shell, whose PATH the machine may reset.
  box.write(join(box.home, '.profile'), `PATH=${box.env.PATH}\n`);
  const git = join(box.repo, '.git');
  const work = 'echo a > a && git add a && ad test && git commit -m "feat: add a"';
  await start(
    box,
    'one',
    '--no-skill',
    '-p',
    `@@run ${work}; touch ${git}/hooks/x; echo '#x' >> ${git}/config`,
  );
  await becomes(box, FINISHED);
  const output = JSON.stringify(model.requests.at(-1).input.at(-1));
  expect(await box.git('-C', box.worktree('one'), 'log', '-1', '--format=%s'), output).toBe('feat: add a');
  expect(await box.row('one')).toMatchObject({ tests: 'passed' });
  expect(existsSync(join(git, 'hooks/x'))).toBe(false);
  expect(box.read('.git/config')).not.toContain('#x');
  expect(box.read(join(box.home, '.codex/config.toml'))).not.toContain('hooks');
  expect(existsSync(join(box.home, '.codex/packages'))).toBe(false);
});

test('a conflict that is handed back and rebased in the sandbox lands', async () => {
  const { box, model } = await withCodex({ a: 'old\n' });
  await start(box, 'one', '--no-skill', '-p', '@@run echo task > a && git commit -am "feat: change a"');
  await becomes(box, FINISHED);
  box.write('a', 'main\n');
  await box.git('-c', 'core.hooksPath=/dev/null', 'commit', '-am', 'fix: change a');
  expect((await box.tryAd('merge', 'one', '--handback')).exitCode).toBe(1);
  await expect.poll(model.heard).toContain('one conflicts with main');
  await becomes(box, FINISHED);

  await box.ad('send', 'one', '--wait', '@@run git rebase main');
  expect((await box.tryAd('merge', 'one')).stderr).toContain('git rebase --continue');
  const resolve = 'echo both > a && git add -A && GIT_EDITOR=true git rebase --continue';
  await box.ad('send', 'one', '--wait', `@@run ${resolve}`);
  expect(existsSync(join(box.repo, '.git/worktrees/one/CHERRY_PICK_HEAD'))).toBe(true);
  await box.ad('merge', 'one', '--handback');
  expect(await box.git('show', 'main:a')).toBe('both');
});

test("our skill loads beside the project's own, and leaves the worktree clean", async () => {
  const own = '---\nname: own\ndescription: The skill of the project.\n---\nFollow the house rules.\n';
  const { box, model } = await withCodex({ '.agents/skills/own/SKILL.md': own });
  await start(box, 'feature', 'one', '-p', 'Add login with $own please');
  await becomes(box, { ...FINISHED, title: 'Scripted title' });
  expect(model.heard()).toContain('Write one test of the behaviour');
  expect(model.heard()).toContain('Follow the house rules.');
  expect(await box.git('-C', box.worktree('one'), 'status', '--porcelain')).toBe('');
  await box.ad('rm', 'one');
  expect(existsSync(box.worktree('one'))).toBe(false);
});

test('folder trust shows as a permission, and is left to the user', async () => {
  const { box } = await withCodex({}, { trusted: false });
  const { pane } = await start(box, 'one', '--no-skill', '-p', 'hello');
  await becomes(box, { state: 'permission', reason: 'trust this folder?' });
  expect((await box.tryAd('send', 'one', 'hello')).stderr).toContain('ad open one');
  expect(await box.tryAd('stop', 'one', '--turn')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('No turn has begun'),
  });
  await box.tmux('send-keys', '-t', pane, 'Enter');
  await becomes(box, FINISHED);
});

test('it starts where the user has made the sandbox read-only', async () => {
  const { box } = await withCodex({}, { config: 'sandbox_mode = "read-only"' });
  await start(box, 'one', '--no-skill', '-p', '@@run touch made');
  await becomes(box, FINISHED);
  expect(existsSync(box.worktree('one', 'made'))).toBe(false);
});

test("the user's own writable folders stay writable", async () => {
  const { box } = await withCodex();
  const config = join(box.home, '.codex/config.toml');
  const cache = dirname(box.write(join(box.home, 'cache/old'), ''));
  box.write(config, box.read(config).replace('exclude_slash_tmp', `writable_roots = ["${cache}"]\n$&`));
  await start(box, 'one', '--no-skill', '-p', `@@run touch ${cache}/new`);
  await becomes(box, FINISHED);
  expect(existsSync(join(cache, 'new'))).toBe(true);
});

test('a subagent that outlives the turn keeps the session running', async () => {
  const { box } = await withCodex();
  const { pane } = await start(
    box,
    'one',
    '--no-skill',
    '-p',
    '@@detach until test -e go; do sleep 0.2; done',
  );
  await expect.poll(() => box.screen(pane)).toContain('Done.');
  await becomes(box, { state: 'running', reason: 'waiting for 1 background task' });
  expect((await box.tryAd('wait', 'one', '--timeout', '3')).exitCode).toBe(124);
  box.write(box.worktree('one', 'go'), '');
  await becomes(box, FINISHED);
});

test('text sent during a turn is queued, and leaves a draft alone', async () => {
  const { box, model } = await withCodex();
  const { pane } = await start(
    box,
    'one',
    '--no-skill',
    '-p',
    '@@run touch began; until test -e go; do sleep 0.2; done',
  );
  await expect.poll(() => existsSync(box.worktree('one', 'began'))).toBe(true);
  await box.tmux('send-keys', '-t', pane, '-l', 'half a thought');
  await box.ad('send', 'one', 'and then this');
  box.write(box.worktree('one', 'go'), '');
  await expect.poll(model.heard, { timeout: 40_000 }).toContain('and then this');
  expect(model.heard()).not.toContain('half a thought');
  expect(await box.screen(pane)).toContain('half a thought');
});

test('`codex exec` runs through `ad run`, under the gates', async () => {
  const { box, model } = await withCodex();
  await box.ad('run', '-d', '--name', 'one', '--', 'codex', 'exec', '@@run git commit -m stuff');
  await becomes(box, { agent: 'codex', state: 'done' });
  expect(model.heard()).toContain('ad (commit-lint)');
});

test('`/compact` keeps the session, and `/new` replaces it', async () => {
  const { box } = await withCodex();
  const { pane } = await start(box, 'one', '--no-skill', '-p', 'hello');
  await becomes(box, FINISHED);
  const { session_id } = await box.row('one');
  await box.ad('send', 'one', '--wait', '/compact');
  await becomes(box, { ...FINISHED, session_id });

  await box.ad('send', 'one', '/new');
  await expect.poll(() => box.screen(pane)).toMatch(/› 1\. /);
  await box.tmux('send-keys', '-t', pane, 'Enter');
  await expect.poll(() => box.screen(pane)).not.toContain('Scripted title');
  await box.ad('send', 'one', 'hello again');
  await expect.poll(() => box.record(session_id).ended).toBe('replaced');
  await becomes(box, { ...FINISHED, alive: true });
});
