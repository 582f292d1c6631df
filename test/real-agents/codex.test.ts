import { expect } from 'vitest';
import { withCodex } from './support/codex.ts';
import { scenarios } from './support/scenarios.ts';

scenarios({
  name: 'codex',
  setUp: () => withCodex(),
  escape: ['Escape'],
  async prepare(scenario, { box, pane }) {
    if (scenario !== 'plan' && scenario !== 'question') return;
    await box.ad('send', 'one', '/plan');
    await expect.poll(() => box.screen(pane)).toContain('Plan mode');
  },
  prompts: {
    say: (text) => `@@say ${text}`,
    run: (command) => `@@run ${command}`,
    needsApproval: (command) => `@@escalate ${command}`,
    delegate: (command) => `@@delegate ${command}`,
    hang: '@@hang',
    fail: '@@fail 400',
    ask: '@@ask',
    plan: '@@plan',
  },
});
