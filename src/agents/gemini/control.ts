import { setTimeout as sleep } from 'node:timers/promises';
import type { Control, OpenDialog, Remote } from '../control.ts';
import { answerWithKeys, escapeTurn } from '../keys.ts';
import { leftToUser } from '../refusals.ts';
import { type Choice, choicesOf, findDialog, findInputBox } from './layout.ts';
import { readScreen } from './screen.ts';
import { AFTER_PASTE_MS, pasteInert, send } from './send.ts';

/** Every other way of saying yes also allows something later. */
const NARROWEST_YES = /^(Allow once|Yes, manually accept edits|Trust folder|Yes$)/;
const DRAWING_MS = 500;

export const control: Control = {
  send,

  async interrupt(remote) {
    // In vim mode Esc never reaches the turn. Ctrl-C does, and would also clear a draft.
    if (findInputBox(await remote.screen())?.vim) return remote.press('C-c');
    return escapeTurn(remote, ['Escape'], async () => {
      return readScreen(await remote.screen(), await remote.pane())?.state === 'running';
    });
  },

  async approve(remote, dialog) {
    const yes = (await shownChoices(remote)).find(({ label }) => NARROWEST_YES.test(label));
    if (!yes) throw leftToUser('No choice on the screen allows just this request.');
    // A first prompt can run, and ask, behind the trust dialog.
    if (yes.label.startsWith('Trust folder') && dialog.reason !== 'trust this folder?') {
      throw leftToUser('Gemini CLI is asking first whether to trust the folder.');
    }
    await answerWithKeys(remote, dialog, readScreen, yes.key);
  },

  async reject(remote, dialog) {
    await answerWithKeys(remote, dialog, readScreen, 'Escape');
    return false;
  },

  async answer(remote, dialog, text) {
    const choices = await shownChoices(remote);
    if (choices.some(({ label }) => /^\[.\]/.test(label)))
      throw leftToUser('That question takes several choices.');
    const custom = choices.at(-1);
    const wanted = text.trim().toLowerCase();
    const chosen = choices.find(({ key, label }) => key === wanted || label.toLowerCase() === wanted);
    if (chosen && chosen !== custom) await answerWithKeys(remote, dialog, readScreen, chosen.key);
    else await answerFreely(remote, dialog, custom, text);
  },
};

/** The last choice is a text field. A question with no choices is nothing but one. */
async function answerFreely(remote: Remote, dialog: OpenDialog, field: Choice | undefined, text: string) {
  await answerWithKeys(remote, dialog, readScreen, field?.key ?? 'End');
  await sleep(AFTER_PASTE_MS);
  await pasteInert(remote, text);
  await answerWithKeys(remote, dialog, readScreen, 'Enter');
}

async function shownChoices(remote: Remote): Promise<Choice[]> {
  // The hook fires before the dialog is drawn.
  if (!findDialog(await remote.screen())) await sleep(DRAWING_MS);
  return choicesOf(findDialog(await remote.screen()) ?? []);
}
