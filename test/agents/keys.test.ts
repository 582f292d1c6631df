import { expect, test, vi } from 'vitest';
import { readScreen } from '../../src/agents/claude/screen.ts';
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
