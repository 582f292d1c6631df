import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../host/processes.ts';
import type { Answer, Control, OpenDialog, PaneHandle } from '../control.ts';
import { DRAW_MS, POLL_MS } from '../input-box.ts';
import { answerWithKeys, escapeTurn, unlessOnScreen } from '../keys.ts';
import { leftToUser } from '../refusals.ts';
import { bottomLines } from '../screens.ts';
import { type Choice, choicesOf, findDialog, findInputBox } from './layout.ts';
import { readScreen } from './screen.ts';
import { AFTER_PASTE_MS, pasteInert, send } from './send.ts';

/** Every other way of saying yes also allows something later. */
const NARROWEST_YES = /^(Allow once|Yes, manually accept edits|Trust folder|Yes$)/;
const TICK_BOX = /^\[.\]/;
const DRAWING_MS = 500;

export const control: Control = {
  send,

  async interrupt(handle) {
    // In vim mode Esc never reaches the turn. Ctrl-C does, and would also clear a draft.
    if (findInputBox(await handle.screen())?.vim) return cancelInVimMode(handle);
    return escapeTurn(handle, ['Escape'], async () => {
      return readScreen(await handle.screen(), await handle.pane())?.state === 'running';
    });
  },

  async approve(handle, dialog) {
    const yes = (await shownChoices(handle)).find(({ label }) => NARROWEST_YES.test(label));
    if (!yes) throw leftToUser('No choice on the screen allows just this request.');
    // A first prompt can run, and ask, behind the trust dialog.
    if (yes.label.startsWith('Trust folder') && dialog.reason !== 'trust this folder?') {
      throw leftToUser('Gemini CLI is asking first whether to trust the folder.');
    }
    await answerWithKeys(handle, dialog, readScreen, yes.key);
  },

  async reject(handle, dialog) {
    await answerWithKeys(handle, dialog, readScreen, 'Escape');
    return false;
  },

  choose: (handle, dialog, number) => answerWithKeys(handle, dialog, readScreen, String(number)),

  cannot(dialog, screen) {
    const labels = choicesOf(findDialog(screen) ?? []).map(({ label }) => label);
    const cannot: Answer[] = labels.some((label) => NARROWEST_YES.test(label)) ? [] : ['approve'];
    if (labels.some((label) => TICK_BOX.test(label))) cannot.push('answer');
    return unlessOnScreen(dialog, readScreen(screen), cannot);
  },

  async answer(handle, dialog, text) {
    const choices = await shownChoices(handle);
    if (choices.some(({ label }) => TICK_BOX.test(label)))
      throw leftToUser('That question takes several choices.');
    const [custom, tabs] = [choices.at(-1), await tabsOn(handle)];
    const wanted = text.trim().toLowerCase();
    const chosen = choices.find(({ key, label }) => key === wanted || label.toLowerCase() === wanted);
    if (chosen && chosen !== custom) await answerWithKeys(handle, dialog, readScreen, chosen.key);
    else await answerFreely(handle, dialog, custom, text);
    return tabs ? afterOneOfSeveral(handle, dialog, tabs) : undefined;
  },
};

/** Several questions have a tab each, ticked once it is answered, and a last one that submits them. */
async function tabsOn(handle: PaneHandle): Promise<string | undefined> {
  return findDialog(await handle.screen())?.find((line) => /^← .* ≡ Review →$/.test(line));
}

async function afterOneOfSeveral(
  handle: PaneHandle,
  dialog: OpenDialog,
  before: string,
): Promise<'asks more' | undefined> {
  await until(async () => (await tabsOn(handle)) !== before, DRAW_MS, POLL_MS);
  if ((await tabsOn(handle))?.includes('□')) return 'asks more';
  await answerWithKeys(handle, dialog, readScreen, 'Enter');
  return undefined;
}

/** A second Ctrl-C quits for as long as it says so. Each one ends a single turn, and a queued prompt begins the next. */
async function cancelInVimMode(handle: PaneHandle): Promise<void> {
  const wouldQuit = async () =>
    /Press Ctrl\+C again to exit/.test(bottomLines(await handle.screen(), 12).join('\n'));
  const isSafe = () => until(async () => !(await wouldQuit()), DRAW_MS, POLL_MS);
  for (let turn = 0; turn < 2 && (await isSafe()); turn++) {
    const screen = await handle.screen();
    if (readScreen(screen, await handle.pane())?.state !== 'running' || !findInputBox(screen)?.vim) return;
    await handle.press('C-c');
    await until(wouldQuit, DRAWING_MS * 4, POLL_MS);
  }
  await isSafe();
}

/** The last choice is a text field. A question with no choices is nothing but one. */
async function answerFreely(handle: PaneHandle, dialog: OpenDialog, field: Choice | undefined, text: string) {
  await answerWithKeys(handle, dialog, readScreen, field?.key ?? 'End');
  await sleep(AFTER_PASTE_MS);
  await pasteInert(handle, text);
  await answerWithKeys(handle, dialog, readScreen, 'Enter');
}

async function shownChoices(handle: PaneHandle): Promise<Choice[]> {
  // The hook fires before the dialog is drawn.
  if (!findDialog(await handle.screen())) await sleep(DRAWING_MS);
  return choicesOf(findDialog(await handle.screen()) ?? []);
}
