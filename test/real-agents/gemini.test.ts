import { withGemini } from './support/gemini.ts';
import { scenarios } from './support/scenarios.ts';

scenarios({
  name: 'gemini',
  setUp: (scenario) => withGemini({ mode: scenario === 'plan' ? 'plan' : 'default' }),
  escape: ['Escape'],
  prompts: {
    say: (text) => `@@say ${text}`,
    run: (command) => `@@run ${command}`,
    needsApproval: (command) => `@@run ${command}`,
    delegate: (command) => `@@delegate ${command}`,
    hang: '@@hang',
    fail: '@@fail 400',
    ask: '@@ask',
    plan: '@@plan',
  },
});
