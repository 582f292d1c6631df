import { existsSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { refusedBy } from '../../gates/gits.ts';
import { attach, viewedWindow } from '../../support/terminal.ts';
import { costs, reply } from '../../support/usage.ts';
import { startAgent } from './agent.ts';

/** A task from start to finish, with the `ad` that is on the sandbox's PATH. */
export async function doMainJob(box) {
  await box.initRepo({ '.ad.toml': '[test]\ncommand = "test -s login.js"\n' });
  await box.enterTmux();
  await box.ad('tmux');
  await box.ad('trust');
  const terminal = await attach(box);
  const agent = await startAgent(box, 'login');

  await agent.askFor('npm install zod');
  await expect.poll(terminal.statusLine).toMatch(/login blocked \d+s: Bash: npm install zod/);
  await terminal.press('C-b', 'a');
  await expect.poll(terminal.screen).toMatch(/PERMISSION[\s\S]*the stand-in of login/);
  await terminal.press('Enter');
  await expect.poll(() => viewedWindow(box)).toBe('login');

  expect((await agent.attempt('git commit --no-verify')).stdout).toContain('"deny"');
  box.write(join(agent.worktree, 'login.js'), 'login()');
  await agent.run('git', ['add', '.']);
  expect(await agent.commit('stuff')).toMatchObject(refusedBy('commit-lint'));
  expect(await agent.commit('feat: add login')).toMatchObject({ exitCode: 0, stderr: '' });

  await useWhatLoadsLate(box, agent);

  await box.ad('merge', 'login');
  expect(box.read('login.js')).toBe('login()');
  expect(existsSync(agent.worktree)).toBe(false);
  await box.ad('undo');
  expect(box.read(join(agent.worktree, 'login.js'))).toBe('login()');

  // Versions of Node differ over copying a link that leads nowhere.
  await agent.run('ln', ['-s', 'nowhere', 'link']);
  await box.ad('rm', '--force', 'login');
  await box.ad('undo');
  expect(readlinkSync(join(agent.worktree, 'link'))).toBe('nowhere');
}

/** These commands read files that are in no bundle. None may draw a warning from Node. */
async function useWhatLoadsLate(box, agent) {
  const transcript = reply('a').replace('private words', '```mermaid\\ngraph LR\\nA-->B\\n```');
  const path = box.write(join(box.home, 'talk.jsonl'), transcript);
  await agent.fire('Stop', { transcript_path: path });
  await expect.poll(() => box.record(agent.id)).toMatchObject({ state: 'idle_prompt', conversation: path });

  expect(await costs(box)).toMatchObject([{ cost_usd: 0.018 }]);
  expect(await box.rows('--git')).toMatchObject([{ name: 'login', ahead: 1, dirty: false }]);
  expect(await box.tryAd('diagrams', 'login', '--draw', '1')).toMatchObject({
    stdout: expect.stringMatching(/A ├─+►│ B/),
    stderr: '',
  });
  for (const opener of ['xdg-open', 'open']) box.write(join(box.bin, opener), '#!/bin/sh\n');
  const page = await box.ad('diagrams', 'login', '--open');
  expect(box.read(page)).toContain('sequenceDiagram');
}
