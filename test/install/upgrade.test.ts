import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { isRunning } from '../../src/host/processes.ts';
import { refusedBy } from '../gates/gits.ts';
import { eventually } from '../support/landing.ts';
import { ENTRY, ROOT } from '../support/sandbox.ts';
import { workplace } from '../support/setup.ts';
import { attach } from '../support/terminal.ts';
import { startAgent } from './support/agent.ts';
import { npm } from './support/npm.ts';

const RELEASE_0_2_0 = '6606570';

async function build(commit, folder) {
  mkdirSync(folder);
  await execa('git', ['archive', commit], { cwd: ROOT }).pipe('tar', ['-x', '-C', folder]);
  await npm(['ci', '--include=dev', '--ignore-scripts'], { cwd: folder });
  await execa('node_modules/.bin/tsx', ['scripts/build.ts'], { cwd: folder });
}

test('agents that release 0.2.0 started carry on through an upgrade, and their work lands', async ({
  skip,
}) => {
  const { failed } = await execa('git', ['cat-file', '-e', RELEASE_0_2_0], { cwd: ROOT, reject: false });
  skip(failed, 'This copy lacks the history from which that release is built.');
  const box = await workplace({
    '.ad.toml': '[test]\ncommand = "test -s README.md"\n',
    '.gitignore': '.env\n',
  });
  const old = join(box.root, 'release');
  await build(RELEASE_0_2_0, old);
  box.link('ad', join(old, 'bin/ad.cjs'));
  expect(await box.ad('--version')).toBe('0.2.0');
  for (const command of ['tmux', 'trust', 'init']) await box.ad(command);
  const terminal = await attach(box);
  await box.ad('new', 'search', '-d', '-a', 'shell');
  await box.commit(box.worktree('search'), { 'search.js': 'committed' }, 'feat: add search');
  box.write(box.worktree('search', '.env'), 'ignored');
  await box.ad('rm', 'search', '--force');
  const [login, cart] = [await startAgent(box, 'login'), await startAgent(box, 'cart')];
  await login.fire('UserPromptSubmit', { prompt: 'Add a login form' });
  await cart.askFor('make');
  await expect.poll(terminal.statusLine).toContain('cart blocked');
  const oldWatcher = box.watcherPid;

  rmSync(old, { recursive: true });
  box.link('ad', ENTRY);
  expect(await box.tryAd('ls')).toMatchObject({
    stdout: expect.stringMatching(/cart +permission[\s\S]*login +running/),
    stderr: '',
  });
  await expect.poll(() => isRunning(oldWatcher)).toBe(false);
  expect((await login.attempt('git commit --no-verify')).stdout).toContain('"deny"');
  expect(await login.commit('stuff')).toMatchObject(refusedBy('commit-lint'));
  await cart.exit(3);
  await expect.poll(terminal.statusLine).toContain('cart error');
  await terminal.press('C-b', 'a');
  await expect.poll(terminal.screen).toContain('? keys');
  await terminal.press('q');

  await box.commit(login.worktree, { 'login.js': 'login()' }, 'feat: add login');
  expect(await box.ad('diff', 'login')).toContain('+login()');
  await box.ad('merge', 'login', '--auto');
  await login.fire('Stop');
  await eventually(() => box.git('log', '--format=%s')).toContain('feat: add login');
  await box.ad('undo', 'search');
  expect(['search.js', '.env'].map((path) => box.read(box.worktree('search', path)))).toEqual([
    'committed',
    'ignored',
  ]);
});
