import { expect, test, vi } from 'vitest';
import { readScreen } from '../../src/agents/claude/screen.ts';
import { keysFor } from '../../src/agents/key-bindings.ts';
import { answerWithKeys } from '../../src/agents/keys.ts';

const RULE = '─'.repeat(40);

test.each([
  [`${RULE}\n  Try something new?\n  ❯ Sure\n    Later`, 'ad does not know this dialog'],
  [`${RULE}\n❯\n${RULE}`, 'no longer on the screen'],
])('no key is pressed unless the dialog is recognised (%#)', async (screen, refusal) => {
  const remote = { screen: async () => screen, press: vi.fn() };
  const dialog = { kind: 'permission', reason: 'dialog open', request: null };
  await expect(answerWithKeys(remote, dialog, readScreen, 'Escape')).rejects.toThrow(refusal);
  expect(remote.press).not.toHaveBeenCalled();
});

test.each([
  ['Enter', ['Enter']],
  ['ctrl+enter', ['\x1b[13;5u']],
  ['alt-shift-s', ['\x1b[115;4u']],
  ['ctrl+x return', ['\x1b[120;5u', 'Enter']],
  ['ctrl+-', ['\x1b[45;5u']],
  ['shift-page-down', ['S-PageDown']],
  ['f9', ['F9']],
  ...['none', '', 'hyper+a', 'cmd+f1', 'constructor', '<leader>n'].map((binding) => [binding, undefined]),
])('the binding "%s"', (binding, keys) => {
  expect(keysFor(binding)).toEqual(keys);
});
