import { Failure } from '../../errors.ts';
import { until } from '../../host/processes.ts';
import type { Control } from '../control.ts';
import { DRAW_MS, POLL_MS } from '../input-box.ts';
import { answerWithKeys, unlessOnScreen } from '../keys.ts';
import { draftInTheWay, notPasted, requireNoDialog } from '../refusals.ts';
import { findPrompt, readScreen } from './screen.ts';

/** Aider would also run one of which the text names only the start. */
const COMMANDS =
  `add architect ask chat-mode clear code commit context copy copy-context diff drop edit editor
  editor-model exit git help lint load ls map map-refresh model models multiline-mode ok paste quit read-only
  reasoning-effort report reset run save settings test think-tokens tokens undo voice weak-model web`.split(
    /\s+/,
  );

export const control: Control = {
  async send(handle, text) {
    const screen = await handle.screen();
    requireNoDialog(readScreen(screen));
    const prompt = findPrompt(screen);
    // Aider has no queue: what is typed during a turn goes to its next confirmation.
    if (!prompt)
      throw new Failure('Aider takes text only at its prompt.', { hint: 'Wait for it: ad wait <name>' });
    if (prompt.draft) throw draftInTheWay();
    // After a space, neither `!` nor `/` means anything.
    const isCommand = COMMANDS.includes(/^\/(\S+)/.exec(text)?.[1] ?? '');
    await handle.paste(
      isCommand ? text : text.replace(/^[!/]/, ' $&'),
      prompt.multiline ? 'M-Enter' : 'Enter',
    );
    if (!(await until(async () => (await handle.screen()) !== screen, DRAW_MS, POLL_MS))) throw notPasted();
    // No hook tells of a turn's start, and a short one is over before anyone looks.
    return 'command';
  },

  async interrupt(handle) {
    // At the prompt, Ctrl-C would clear a draft, and a second one would end Aider.
    if (!findPrompt(await handle.screen())) await handle.press('C-c');
  },

  cannot: (dialog, screen) => unlessOnScreen(dialog, readScreen(screen)),

  // Ctrl-U first, since a half-typed answer could turn into another.
  approve: (handle, dialog) => answerWithKeys(handle, dialog, readScreen, 'C-u', 'y', 'Enter'),

  async reject(handle, dialog) {
    await answerWithKeys(handle, dialog, readScreen, 'C-u', 'n', 'Enter');
    return false;
  },
};
