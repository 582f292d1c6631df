import { expect, test } from 'vitest';
import { withOpenCode } from './support/opencode.ts';
import { scenarios } from './support/scenarios.ts';

scenarios({
  name: 'opencode',
  setUp: withOpenCode,
  escape: ['Escape', 'Escape'],
  prompts: {
    say: (text) => `@@say ${text}`,
    run: (command) => `@@run ${command}`,
    needsApproval: (command) => `@@run ${command}`,
    delegate: (command) => `@@delegate ${command}`,
    hang: '@@hang',
    fail: '@@fail 400',
    ask: '@@ask',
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
