import { copyFileSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { namesIn } from '../../src/host/files.ts';
import { isRunning, signal } from '../../src/host/processes.ts';
import { refusedBy } from '../gates/gits.ts';
import { Sandbox } from '../support/sandbox.ts';
import { emptySandbox } from '../support/setup.ts';
import { attach, viewedWindow } from '../support/terminal.ts';
import { startAgent } from './support/agent.ts';
import { doMainJob } from './support/main-job.ts';
import { install, npm, pack } from './support/npm.ts';

const NOBODY = { uid: 65_534, gid: 65_534 };

const packer = new Sandbox();
let tarball;
beforeAll(async () => {
  tarball = await pack(packer);
}, 300_000);
afterAll(() => packer.dispose());

/** Lays out a Node version as nvm does, with the package in it. A link would not go when the folder does. */
async function installWithNode(box, version) {
  const prefix = join(box.home, '.nvm/versions/node', version);
  mkdirSync(join(prefix, 'bin'), { recursive: true });
  copyFileSync(process.execPath, join(prefix, 'bin/node'));
  await install(box, tarball, prefix);
  // Some builds of Node find their shared libraries by a relative path.
  const libraries = join(process.execPath, '../../lib');
  for (const name of namesIn(libraries).filter((name) => name.includes('.so')))
    symlinkSync(join(libraries, name), join(prefix, 'lib', name));
  // What an old PATH leads to once that folder is gone.
  box.write(join(box.home, 'elsewhere/node'), '#!/bin/sh\necho "This Node is too old." >&2\nexit 1\n');
  box.link('node', join(box.home, 'elsewhere/node'));
  return prefix;
}

describe('the tarball', () => {
  test('holds no sources, tests or tools', async () => {
    const paths = (await packer.must('tar', ['-tzf', tarball])).split('\n');
    const tops = new Set(paths.map((path) => path.split('/')[1]));
    expect([...tops].sort().join(' ')).toBe(
      '.agents .claude-plugin LICENSE README.md adapters bin dist docs node_modules package.json schema shell worktrees',
    );
    const own = paths.filter((path) => !path.startsWith('package/node_modules/'));
    expect(own.filter((path) => /\.map$/.test(path))).toEqual([]);
    expect(paths.filter((path) => /skills-src|adapters\/shared|\/vitest\//.test(path))).toEqual([]);
  });

  test('carries the licences of what it bundles, however indirectly', async () => {
    const notices = await packer.must('tar', ['-xzOf', tarball, 'package/dist/THIRD-PARTY-NOTICES.txt']);
    for (const name of ['zod', '@clack/core', 'mermaid'])
      expect(notices).toMatch(new RegExp(`^${name} \\d[^=]*Copyright`, 'm'));
    expect(notices).not.toMatch(/^vitest /m);
  });
});

describe('for an ordinary user, with spaces and a quote in every path', () => {
  const awkwardSandbox = () =>
    emptySandbox({
      home: "dev's home",
      repo: "dev's app",
      user: process.getuid() === 0 ? NOBODY : undefined,
    });

  test('it does the main job, and the demo', async () => {
    const box = awkwardSandbox();
    await installWithNode(box, 'v20.0.0');
    expect(await box.ad('demo')).toMatch(/login blocked[\s\S]*handed back[\s\S]*landed/);
    await doMainJob(box);
  });

  test('it does the main job on the newest Node and tmux', async ({ skip }) => {
    const folder = process.env.AD_TEST_NEWEST;
    const reason = 'AD_TEST_NEWEST does not name a folder with the newest node and tmux';
    if (!folder && process.env.AD_TEST_NO_SKIPS) throw new Error(reason);
    skip(!folder, reason);
    const box = awkwardSandbox();
    for (const name of ['node', 'tmux']) box.link(name, join(folder, name));
    // A link that this user cannot follow would leave the system's programs to be found.
    expect(await box.must('/bin/sh', ['-c', 'command -v node; command -v tmux'])).toBe(
      `${box.bin}/node\n${box.bin}/tmux`,
    );
    await install(box, tarball, join(box.root, "dev's prefix"));
    await doMainJob(box);
  });
});

describe('under a running agent', () => {
  async function atWork() {
    const box = emptySandbox({ home: "dev's home" });
    const prefix = await installWithNode(box, 'v20.0.0');
    await box.initRepo();
    await box.enterTmux();
    await box.ad('tmux');
    return { box, prefix, terminal: await attach(box), agent: await startAgent(box, 'login') };
  }

  async function killWatcher(box) {
    await expect.poll(() => isRunning(box.watcherPid)).toBe(true);
    const pid = box.watcherPid;
    signal(pid, 'SIGKILL');
    await expect.poll(() => isRunning(pid)).toBe(false);
  }

  test('a switch of Node version breaks nothing, before any ad command is typed', async () => {
    const { box, prefix, terminal, agent } = await atWork();
    await installWithNode(box, 'v22.0.0');
    rmSync(prefix, { recursive: true });

    expect((await agent.attempt('git commit --no-verify')).stdout).toContain('"deny"');
    expect(await agent.commit('stuff')).toMatchObject(refusedBy('commit-lint'));
    expect((await agent.run('ad', ['path'])).stdout).toBe(agent.worktree);
    await agent.askFor('make');
    await expect.poll(terminal.statusLine).toMatch(/login blocked \d+s: Bash: make/);
    await terminal.press('C-b', 'A');
    await expect.poll(() => viewedWindow(box)).toBe('login');
    await terminal.press('C-b', 'a');
    await expect.poll(terminal.screen).toContain('PERMISSION');
    await terminal.press('q');

    // In the pane that the user looks at, an end is seen at once, and leaves the status line.
    await box.tmux('select-window', '-t', 'work:0');
    await killWatcher(box);
    await agent.exit(3);
    await expect.poll(terminal.statusLine).toMatch(/login error.*3/);
  });

  test('after npm uninstall, git and the agent go on, even beside another program called ad', async () => {
    const { box, prefix, agent } = await atWork();
    await expect.poll(() => isRunning(box.watcherPid)).toBe(true);
    await npm(['uninstall', '-g', '--prefix', prefix, 'agent-dashboard'], { cwd: box.root });
    await expect.poll(() => isRunning(box.watcherPid)).toBe(false);
    const goOn = async () => {
      expect(await agent.commit('stuff')).toMatchObject({
        exitCode: 0,
        stderr: expect.stringContaining('no longer installed'),
      });
      expect(await agent.attempt('git commit --no-verify')).toMatchObject({ exitCode: 0, all: '' });
      expect(await agent.fire('Stop')).toMatchObject({ exitCode: 0, all: '' });
    };
    await goOn();
    box.write(join(box.bin, 'ad'), '#!/bin/sh\necho "ad: no such file: $1" >&2\nexit 1\n');
    await goOn();
  });
});
