import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withOpenCode } from './support/opencode.ts';
import { scenarios } from './support/scenarios.ts';

scenarios({
  name: 'opencode',
  isSlow: true,
  setUp: withOpenCode,
  escape: ['Escape', 'Escape'],
  rebind(box) {
    const keybinds = { input_submit: 'ctrl+return', input_newline: 'return', session_interrupt: 'f9' };
    box.write(join(box.home, '.config/opencode/tui.json'), JSON.stringify({ keybinds }));
  },
  prompts: {
    say: (text) => `@@say ${text}`,
    run: (command) => `@@run ${command}`,
    needsApproval: (command) => `@@run ${command}`,
    delegate: (command) => `@@delegate ${command}`,
    hang: '@@hang',
    fail: '@@fail 400',
    ask: '@@ask',
    two: '@@two',
  },
});

test('OpenCode takes a first prompt on its start screen, with the effort it was launched with', async () => {
  const { box, model } = await withOpenCode();
  await box.ad('new', 'one', '-d', '--no-skill', '-a', 'opencode', '--effort', 'deep');
  await expect.poll(() => box.row('one'), { timeout: 90_000 }).toMatchObject({ state: 'idle_prompt' });
  await box.ad('send', 'one', '--wait', '@@say first reply');
  expect(model.requests.findLast(({ tools }) => tools?.length).thinking.budget_tokens).toBe(4321);
  expect(await box.rows('--all')).toHaveLength(1);
}, 180_000);

test.each(['exit', '/ne', '!touch ran'])(
  'on its start screen too, %s is text',
  async (text) => {
    const { box, model } = await withOpenCode();
    await box.ad('new', 'one', '-d', '--no-skill', '-a', 'opencode');
    await box.ad('send', 'one', '--wait', text);
    expect(JSON.stringify(model.requests.findLast(({ tools }) => tools?.length).messages)).toContain(text);
  },
  180_000,
);

test("OpenCode runs a command of the user's, and one of its screen is refused", async () => {
  const { box, model } = await withOpenCode();
  box.write(join(box.home, '.config/opencode/command/greet.md'), 'Greet $ARGUMENTS warmly');
  await box.ad('new', 'one', '-d', '--no-skill', '-a', 'opencode');
  for (const whom of ['one', 'all']) {
    await box.ad('send', 'one', '--wait', `/greet ${whom}`);
    expect(model.heard()).toContain(`Greet ${whom} warmly`);
  }
  expect((await box.tryAd('send', 'one', '/compact')).stderr).toContain('cannot run /compact');
}, 180_000);
