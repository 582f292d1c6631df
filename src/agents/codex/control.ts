import { until } from '../../host/processes.ts';
import type { Control, OpenDialog, PaneHandle } from '../control.ts';
import { DRAW_MS, POLL_MS } from '../input-box.ts';
import { answerWithKeys, escapeTurn, unlessOnScreen } from '../keys.ts';
import { leftToUser, unexpectedScreen } from '../refusals.ts';
import { bottomLines } from '../screens.ts';
import { readScreen } from './screen.ts';
import { isAtWork, requireKeys, send } from './send.ts';

/** Codex saves the answers to these, so only the user gives them, by number. */
const LASTING = ['trust this folder?', 'hooks need review'];
const OTHER = 'None of the above';

export const control: Control = {
  send,

  interrupt: async (handle) =>
    escapeTurn(handle, await requireKeys(handle, 'interrupt'), () => isAtWork(handle)),

  // By number, since the letters can be rebound.
  async approve(handle, dialog) {
    await requireShown(handle, dialog);
    await answerWithKeys(handle, dialog, readScreen, '1');
  },

  async reject(handle, dialog) {
    await requireShown(handle, dialog);
    const no = [...(await handle.screen()).matchAll(/^[› ] (\d)\. No, and tell Codex/gm)].at(-1)?.[1];
    await answerWithKeys(handle, dialog, readScreen, (dialog.kind === 'permission' && no) || 'Escape');
    // The reason follows as a prompt, and Codex holds back its queue after a rejection.
    const atPrompt = async () =>
      readScreen(await handle.screen())?.state === 'idle_prompt' && !(await isAtWork(handle));
    await until(atPrompt, DRAW_MS, POLL_MS);
    return false;
  },

  async choose(handle, dialog, number) {
    await requireShown(handle, dialog, { mayLast: true });
    await answerWithKeys(handle, dialog, readScreen, String(number));
    // In its dialog on trust, a number only moves the cursor.
    const isSelected = new RegExp(`^› ${number}\\. `, 'm');
    const isLeft = async () => readScreen(await handle.screen())?.reason !== dialog.reason;
    if (!LASTING.includes(dialog.reason ?? '') || (await until(isLeft, DRAW_MS / 4, POLL_MS))) return;
    if (isSelected.test(await handle.screen())) await answerWithKeys(handle, dialog, readScreen, 'Enter');
  },

  cannot(dialog, screen) {
    const seen = readScreen(screen);
    if (LASTING.includes(seen?.reason ?? '')) return ['approve', 'reject'];
    return unlessOnScreen(dialog, seen, showsNotes(screen) ? ['answer'] : []);
  },

  async answer(handle, dialog, text) {
    const screen = await handle.screen();
    if (showsNotes(screen)) throw leftToUser('A note is being typed in that question, so it was left alone.');
    const options = optionsOn(screen);
    const wanted = text.trim().toLowerCase();
    const chosen = options.find(({ key, label }) => wanted === key || wanted === label.toLowerCase());
    if (chosen) return answerWithKeys(handle, dialog, readScreen, chosen.key);

    const steps = options.findIndex(({ label }) => label === OTHER) - options.findIndex((o) => o.selected);
    await answerWithKeys(handle, dialog, readScreen, ...Array(Math.max(0, steps)).fill('Down'), 'Tab');
    if (!(await until(async () => showsNotes(await handle.screen()), DRAW_MS, POLL_MS)))
      throw unexpectedScreen('That question takes no free text.');
    await handle.paste(text);
    await answerWithKeys(handle, dialog, readScreen, ...(await requireKeys(handle, 'submit')));
  },
};

/** The hook comes before the dialog is drawn, and another request may have taken its place since. */
async function requireShown(
  handle: PaneHandle,
  { kind, reason }: OpenDialog,
  { mayLast = false } = {},
): Promise<void> {
  await until(async () => readScreen(await handle.screen())?.state === kind, DRAW_MS / 2, POLL_MS);
  const shown = readScreen(await handle.screen())?.reason ?? '';
  if (!mayLast && LASTING.includes(shown))
    throw leftToUser('Codex saves the answer to this dialog, so it is left to you.');
  if (isAnotherCommand(reason ?? '', shown))
    throw unexpectedScreen('Codex is now asking about another command, so no key was pressed.');
}

/** Either may be cut short, and Codex requotes what it shows. */
function isAnotherCommand(told: string, shown: string): boolean {
  if (!told.startsWith('Bash: ') || !shown.startsWith('Bash: ')) return false;
  const [one = '', other = ''] = [told, shown].map((call) => call.replace(/[\s'"\\…]/g, ''));
  return !one.startsWith(other) && !other.startsWith(one);
}

function showsNotes(screen: string): boolean {
  return /to clear notes/.test(bottomLines(screen, 2).join(' '));
}

function optionsOn(screen: string): { key: string; label: string; selected: boolean }[] {
  const lines = bottomLines(screen, 40);
  return lines.slice(lines.findLastIndex((line) => /^ {2}Question \d/.test(line)) + 1).flatMap((line) => {
    const [, mark, key, label] = /^ {2}([› ]) (\d)\. (.+?)(?: {2}|$)/.exec(line) ?? [];
    return key && label ? { key, label, selected: mark === '›' } : [];
  });
}
