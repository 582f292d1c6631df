import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configure, withGemini } from './support/gemini.ts';
import { scenarios } from './support/scenarios.ts';

scenarios({
  name: 'gemini',
  isSlow: true,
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
    two: '@@two',
    plan: '@@plan',
  },
});

test('in vim mode, one stop after another ends turns, queued ones too, and never Gemini CLI', async () => {
  const { box, model } = await withGemini();
  configure(box, { general: { vimMode: true } });
  await box.ad('new', 'one', '-d', '--no-skill', '-a', 'gemini');
  for (const texts of [['@@hang first'], ['@@hang second', '@@hang queued']]) {
    for (const text of texts) await box.ad('send', 'one', text);
    await expect.poll(model.heard).toContain(texts[0]);
    await box.ad('stop', 'one', '--turn');
    expect(await box.row('one')).toMatchObject({ state: 'idle_prompt', alive: true });
  }
});
