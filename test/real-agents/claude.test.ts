import { withClaude } from './support/claude.ts';
import { scenarios } from './support/scenarios.ts';

scenarios({
  name: 'claude',
  setUp: (scenario) => withClaude({}, { mode: scenario === 'plan' ? 'plan' : 'manual' }),
  escape: ['Escape'],
  prompts: {
    say: (text) => `@@say ${text}`,
    run: (command) => `@@run ${command}`,
    needsApproval: (command) => `@@run ${command}`,
    delegate: (command) => `@@delegate ${command}`,
    hang: '@@hang',
    fail: '@@fail 429',
    ask: '@@ask',
    plan: '@@plan',
  },
});
