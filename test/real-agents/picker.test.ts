import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { attach } from '../support/terminal.ts';
import { withClaude } from './support/claude.ts';

test('a permission, a plan and a question of the real Claude Code are cleared from the popup', async () => {
  const { box, model } = await withClaude();
  await box.ad('tmux');
  for (const [name, prompt, ...args] of [
    ['touch', '@@run touch made'],
    ['plan', '@@plan', '--permission-mode', 'plan'],
    ['colour', '@@ask'],
  ]) {
    await box.ad('new', name, '-d', '--no-skill', '-p', prompt, '--', ...args);
    expect((await box.tryAd('wait', name, '--timeout', '60')).exitCode).toBe(3);
  }
  const terminal = await attach(box);
  const when = async (shown, ...keys) => {
    await expect.poll(terminal.screen).toMatch(shown);
    await sleep(900);
    await terminal.press(...keys);
  };
  await terminal.press('C-b', 'a');
  await when(/\[Now\].*\n.*\$ touch made/, 'a', 'Space');
  await when(/# Add login[\s\S]*1\. Test it/, 'x', 'add docs too', 'Enter');
  await when(/> .* plan +idle/, 'g');
  await when(/Which colour\?[\s\S]*1\. Red[\s\S]*2\. Blue/, '2');
  await when(/> .* colour +idle/, 'r', '@@say thanks', 'Enter');
  await expect.poll(model.heard).toContain('@@say thanks');
  expect(model.heard()).toMatch(/add docs too[\s\S]*Which colour\?\\"=\\"Blue/);
  expect(existsSync(box.worktree('touch', 'made'))).toBe(true);

  await terminal.press('Tab', 'Tab', 'Tab');
  await when(/\[Conversation\][\s\S]*thanks/, 'Tab');
  await expect.poll(terminal.screen).toMatch(/\[Peek\][\s\S]*@@say thanks/);
}, 240_000);
