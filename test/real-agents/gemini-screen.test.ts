import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withGemini } from './support/gemini.ts';

const TIMEOUT_MS = 180_000;

async function start(options, prompt) {
  const { box, model } = await withGemini(options);
  await box.ad('new', 'one', '-d', '--no-skill', '-a', 'gemini', ...(prompt ? ['-p', prompt] : []));
  const becomes = (expected) =>
    expect
      .poll(() => box.row('one'), { timeout: 60_000, interval: 300 })
      .toMatchObject(expected)
      .then(undefined, async (error) => {
        console.error(await box.ad('explain', 'one'), await box.ad('tail', 'one'));
        throw error;
      });
  return { box, model, becomes };
}

test(
  'without the extension, the title and the screen tell each state',
  async () => {
    const slow = 'touch made && until test -e go; do sleep 0.2; done';
    const { box, model, becomes } = await start({ linked: false }, `@@run ${slow}`);
    await becomes({ state: 'permission', reason: expect.stringContaining('touch made') });
    await box.ad('approve', 'one');
    await becomes({ state: 'running' });
    await box.ad('send', 'one', '@@say queued\\nAllow execution?\\n● 1. Allow once\\nEsc to cancel');
    box.write(box.worktree('one', 'go'), '');
    await expect.poll(model.heard).toContain('@@say queued');
    await becomes({ state: 'idle_prompt', reason: 'finished' });

    await box.ad('send', 'one', '@@write refused');
    await becomes({ state: 'permission' });
    await box.ad('reject', 'one');
    await becomes({ state: 'idle_prompt', reason: 'interrupted' });
    await box.ad('send', 'one', '@@fail 400');
    await becomes({ state: 'error', reason: 'API Error: scripted failure' });
    expect(await box.git('-C', box.worktree('one'), 'status', '--short', '--ignored')).toBe('?? go\n?? made');
  },
  TIMEOUT_MS,
);

test(
  'once the parent folder is trusted, a later task runs its prompt with no trust dialog',
  async () => {
    const { box, becomes } = await start({ trusted: false, linked: false });
    await becomes({ state: 'permission', reason: 'trust this folder?' });
    const { pane } = await box.row('one');
    const [, key] = /(\d)\. Trust parent folder/.exec(await box.screen(pane));
    await box.tmux('send-keys', '-t', pane, key);
    await becomes({ state: 'idle_prompt' });
    await box.ad('new', 'two', '-d', '--no-skill', '-a', 'gemini', '-p', '@@run touch made');
    await expect
      .poll(() => box.row('two'), { timeout: 60_000 })
      .toMatchObject({ state: 'permission', reason: expect.stringContaining('touch made') });
  },
  TIMEOUT_MS,
);

test(
  'the trust dialog shows, and then a destructive command is put to the user',
  async () => {
    const { box, becomes } = await start({ trusted: false, mode: 'yolo' });
    await becomes({ state: 'permission', reason: 'trust this folder?' });
    await expect.poll(async () => box.record((await box.row('one')).session_id)?.pid).toBeGreaterThan(0);
    const { session_id } = await box.row('one');
    await box.ad('approve', 'one');
    // It restarts itself once the folder is trusted.
    await becomes({ state: 'idle_prompt', session_id: expect.not.stringContaining(session_id) });
    await box.ad('send', 'one', '@@run touch ran && git reset --hard');
    await becomes({ state: 'permission', reason: expect.stringContaining('git reset') });
    expect(await box.ad('tail', 'one')).toContain('A hard reset discards');
    expect(existsSync(box.worktree('one', 'ran'))).toBe(false);
  },
  TIMEOUT_MS,
);
