import { join } from 'node:path';
import { configure, withGemini } from './support/gemini.ts';
import { scenarios } from './support/scenarios.ts';

scenarios({
  name: 'gemini',
  setUp: (scenario) => withGemini({ mode: scenario === 'plan' ? 'plan' : 'default' }),
  escape: ['Escape'],
  rebind(box) {
    const bindings = [
      { command: '-input.submit', key: 'enter' },
      { command: 'input.newline', key: 'enter' },
      { command: 'input.submit', key: 'ctrl+q' },
    ];
    box.write(
      join(box.home, '.gemini/keybindings.json'),
      `// Enter adds a line\n${JSON.stringify(bindings)}`,
    );
    const ui = { hideWindowTitle: true, showSpinner: false, useBackgroundColor: false, hideFooter: true };
    configure(box, { general: { vimMode: true }, ui });
  },
  holdBack: (box, command) =>
    configure(box, { hooks: { AfterAgent: [{ hooks: [{ type: 'command', command }] }] } }),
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
