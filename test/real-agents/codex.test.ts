import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reviewHooks, withCodex } from './support/codex.ts';
import { scenarios } from './support/scenarios.ts';

async function enterPlanMode({ box, pane }) {
  await box.ad('send', 'one', '/plan');
  await expect.poll(() => box.screen(pane)).toContain('Plan mode');
}

function addConfig(box, text) {
  const path = join(box.home, '.codex/config.toml');
  box.write(path, `${box.read(path)}\n${text}\n`);
}

scenarios({
  name: 'codex',
  setUp: () => withCodex(),
  escape: ['Escape'],
  prepare: { plan: enterPlanMode, question: enterPlanMode, 'two questions in the picker': enterPlanMode },
  rebind: (box) =>
    addConfig(
      box,
      `[tui]
      animations = false
      vim_mode_default = true
      keymap.composer.submit = "ctrl-enter"
      keymap.editor.insert_newline = ["enter"]
      keymap.approval.approve = "g"`,
    ),
  async holdBack(box, script) {
    addConfig(box, `[[hooks.Stop]]\nhooks = [{ type = "command", command = "${script}" }]`);
    await reviewHooks(box);
  },
  prompts: {
    say: (text) => `@@say ${text}`,
    run: (command) => `@@run ${command}`,
    needsApproval: (command) => `@@escalate ${command}`,
    delegate: (command) => `@@delegate ${command}`,
    hang: '@@hang',
    fail: '@@fail 400',
    ask: '@@ask',
    two: '@@two',
    plan: '@@plan',
  },
});

test('a plan that is declined leaves Codex at rest, and holds its landing', async () => {
  const { box } = await withCodex();
  await box.ad('new', 'one', '-d', '--no-skill', '-a', 'codex', '--auto');
  await enterPlanMode({ box, pane: (await box.row('one')).pane });
  await box.ad('send', 'one', '@@plan');
  await expect.poll(() => box.row('one')).toMatchObject({ state: 'plan' });
  await box.ad('reject', 'one');
  expect((await box.tryAd('wait', 'one', '--timeout', '60')).exitCode).toBe(4);
  expect(await box.row('one')).toMatchObject({ landing: { reason: 'its work was cut short' } });
});
