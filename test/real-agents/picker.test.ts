import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { choose } from '../../src/app/talk.ts';
import { onBehalfOf } from '../../src/host/caller.ts';
import { requestOf } from '../../src/sessions/control/request.ts';
import { contextIn } from '../support/context.ts';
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
  await when(/> .* plan +untouched/, 'g');
  await when(/Which colour\?[\s\S]*1\. Red[\s\S]*2\. Blue/, '2');
  await when(/> .* colour +untouched/, 'r', '@@say thanks', 'Enter');
  await expect.poll(model.heard).toContain('@@say thanks');
  expect(model.heard()).toMatch(/add docs too[\s\S]*Which colour\?\\"=\\"Blue/);
  expect(existsSync(box.worktree('touch', 'made'))).toBe(true);

  await terminal.press('Tab', 'Tab', 'Tab');
  await when(/\[Conversation\][\s\S]*thanks/, 'Tab');
  await expect.poll(terminal.screen).toMatch(/\[Peek\][\s\S]*@@say thanks/);
}, 240_000);

test('a dialog that is taller than its pane has its options, and a task with a draft lands and is kept', async () => {
  const { box } = await withClaude();
  const files = Array.from({ length: 150 }, (_, at) => `file${at}.ts`).join(' ');
  await box.ad('new', 'big', '-d', '--no-skill');
  await box.tmux('resize-window', '-t', ':big', '-x', '80', '-y', '23');
  await box.ad('wait', 'big');
  await box.tryAd(
    'send',
    'big',
    '--wait',
    `@@run touch ${files} && git add -A && git commit -qm 'feat: big'`,
  );
  const { pane, dialog, session_id } = await box.row('big');
  const options = async () => {
    const screen = await box.screen(pane);
    return onBehalfOf(contextIn(box), () => requestOf(box.record(session_id), screen).options);
  };
  await expect.poll(options).toContain('No');
  await choose(contextIn(box), { ref: 'big', dialog, option: 1, label: 'Yes' });
  await box.ad('wait', 'big');

  await box.tmux('send-keys', '-t', pane, '-l', 'half a thought');
  await expect.poll(() => box.screen(pane)).toContain('half a thought');
  await box.ad('merge', 'big', '--auto');
  await expect.poll(() => box.ad('log')).toContain('landed');
  await expect.poll(() => box.jobs()).toEqual([]);
  expect(await box.screen(pane)).toContain('half a thought');
});
