import { configure, withClaude } from './support/claude.ts';
import { scenarios } from './support/scenarios.ts';

scenarios({
  name: 'claude',
  setUp: (scenario) => withClaude({}, { mode: scenario === 'plan' ? 'plan' : 'manual' }),
  escape: ['Escape'],
  rebind(box) {
    const bindings = { enter: 'chat:newline', 'ctrl+enter': 'chat:submit' };
    configure(box, 'keybindings.json', { bindings: [{ context: 'Chat', bindings }] });
    configure(box, 'settings.json', { editorMode: 'vim', prefersReducedMotion: true });
  },
  holdBack: (box, command) =>
    configure(box, 'settings.json', { hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } }),
  prompts: {
    say: (text) => `@@say ${text}`,
    run: (command) => `@@run ${command}`,
    needsApproval: (command) => `@@run ${command}`,
    delegate: (command) => `@@delegate ${command}`,
    hang: '@@hang',
    fail: '@@fail 429',
    ask: '@@ask',
    two: '@@two',
    plan: '@@plan',
  },
});
