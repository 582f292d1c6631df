import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { answerByHand, withClaude } from './support/claude.ts';

const start = async (box, prompt, ...more) =>
  JSON.parse(await box.ad('new', 'login', '-d', '--json', '--no-skill', '-p', prompt, ...more));

test('Claude Code does not run a denied command, and its model is given the reason', async () => {
  const { box, model } = await withClaude();
  await start(box, '@@run touch ran && git commit --allow-empty -nm stuff', '--', '--allowedTools=Bash');
  await expect.poll(() => box.row('login')).toMatchObject({ state: 'idle_prompt', reason: 'finished' });
  expect(existsSync(box.worktree('login', 'ran'))).toBe(false);
  expect(model.heard()).toMatch(/ad \(no-verify\).*ad \(commit-lint\)/);
});

test('a destructive command opens a dialog, even where Bash is allowed', async () => {
  const { box } = await withClaude();
  const { pane } = await start(box, '@@run touch ran && git reset --hard', '--', '--allowedTools=Bash');
  await expect.poll(() => box.screen(pane)).toContain('A hard reset discards');
  await expect.poll(() => box.row('login')).toMatchObject({ state: 'permission' });
  expect(existsSync(box.worktree('login', 'ran'))).toBe(false);
  await answerByHand(box, pane, '1');
  await expect.poll(() => existsSync(box.worktree('login', 'ran'))).toBe(true);
});

test('a command that does not parse runs, and the user is told', async () => {
  const { box } = await withClaude();
  const { pane } = await start(box, '@@run git commit -m "feat: a', '--', '--allowedTools=Bash');
  await expect.poll(() => box.screen(pane)).toContain('could not read');
});

test('an approved plan brings the rule for delegating to Codex', async () => {
  const { box, model } = await withClaude({}, { mode: 'plan' });
  box.write(join(box.bin, 'codex'), '#!/bin/sh\n');
  const { pane } = await start(box, '@@plan');
  await expect.poll(() => box.row('login')).toMatchObject({ state: 'plan', reason: 'Add login' });
  expect(model.heard()).not.toContain('Hand it to Codex');
  await answerByHand(box, pane, '2');
  await expect.poll(model.heard).toContain('Hand it to Codex only if');
});
