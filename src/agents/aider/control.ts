import { Failure } from '../../errors.ts';
import type { Control } from '../control.ts';
import { answerWithKeys } from '../keys.ts';
import { draftInTheWay, requireNoDialog } from '../refusals.ts';
import { findPrompt, readScreen } from './screen.ts';

export const control: Control = {
  async send(remote, text) {
    const screen = await remote.screen();
    requireNoDialog(readScreen(screen));
    const prompt = findPrompt(screen);
    // Aider has no queue: what is typed during a turn goes to its next confirmation.
    if (!prompt) throw new Failure('Aider takes text only at its prompt.', { hint: 'Wait for it: ad wait' });
    if (prompt.draft) throw draftInTheWay();
    await remote.paste(text, prompt.multiline ? 'M-Enter' : 'Enter');
    return text.startsWith('/') ? 'command' : 'turn';
  },

  async interrupt(remote) {
    // At the prompt, Ctrl-C would clear a draft, and a second one would end Aider.
    if (!findPrompt(await remote.screen())) await remote.press('C-c');
  },

  // Ctrl-U first, since a half-typed answer could turn into another.
  approve: (remote, dialog) => answerWithKeys(remote, dialog, readScreen, 'C-u', 'y', 'Enter'),

  async reject(remote, dialog) {
    await answerWithKeys(remote, dialog, readScreen, 'C-u', 'n', 'Enter');
    return false;
  },
};
