import { withoutColours } from '../../text/columns.ts';
import { giveOrder } from '../channel.ts';
import type { Control } from '../control.ts';
import type { Evidence } from '../events.ts';
import { answerWithKeys, unlessOnScreen } from '../keys.ts';
import { requireNoScreenCommand } from '../refusals.ts';
import { bottomLines } from '../screens.ts';

/** Replies are indented, so only pi itself draws a rule from the first column. */
const RULE = /^──.*─{3}$/;
const SPINNER = /[\u2800-\u28ff]/;

/** The last frame on the screen: the input box, or the dialog that stands in its place. */
function frameOf(screen: string): { top: string; inside: string[]; footer: string[] } | undefined {
  const lines = bottomLines(screen, 40);
  const end = lines.findLastIndex((line) => RULE.test(line));
  const start = lines.findLastIndex((line, index) => index < end && RULE.test(line));
  const top = lines[start];
  return top ? { top, inside: lines.slice(start + 1, end), footer: lines.slice(end + 1) } : undefined;
}

export function readScreen(screen: string): Evidence | undefined {
  const frame = frameOf(screen);
  if (!frame) return undefined;
  const { top, inside, footer } = frame;
  if (SPINNER.test(top)) return { state: 'running' };
  // A draft cannot be told from a menu or an extension's view, so only an empty box counts.
  if (inside.length === 0) return /[%?]\/\d/.test(footer.join('\n')) ? { state: 'idle_prompt' } : undefined;
  if (!/↑↓ navigate/.test(inside.slice(-2).join(' '))) return undefined;
  const title = inside[0]?.trim();
  if (title === 'Trust project folder?') return { state: 'permission', reason: 'trust this folder?' };
  return /^ [→ ] Yes\n [→ ] No$/m.test(inside.join('\n'))
    ? { state: 'permission', reason: title }
    : undefined;
}

/** Menus are drawn in the same frame, and end with their keys. */
export function readDraft(screen: string): string | undefined {
  const inside = frameOf(withoutColours(screen))?.inside;
  return /↑↓ navigate| to cancel/.test(inside?.slice(-2).join(' ') ?? '') ? undefined : inside?.join('\n');
}

/** The dialog, but only while Enter would say a plain yes to it. */
export function readDialogAtYes(screen: string): Evidence | undefined {
  return frameOf(screen)?.inside.some((line) => /^ → (Yes|Trust)$/.test(line))
    ? readScreen(screen)
    : undefined;
}

const SCREEN_COMMANDS = `bug changelog clone compact copy export fork hotkeys import login logout model name
  new quit reload resume scoped-models session settings share thinking tree trust`;

/** Only the gates' dialog has a request id. Folder trust and other extensions' dialogs take keys. */
export const control: Control = {
  async send(handle, text) {
    requireNoScreenCommand(text, SCREEN_COMMANDS);
    await giveOrder(handle, { action: 'send', text });
    return text.startsWith('/') ? 'command' : 'turn';
  },
  interrupt: (handle) => giveOrder(handle, { action: 'interrupt' }),

  approve: (handle, dialog) =>
    dialog.request
      ? giveOrder(handle, { action: 'approve', request: dialog.request })
      : answerWithKeys(handle, dialog, readDialogAtYes, 'Enter'),

  async reject(handle, dialog, reason) {
    const { request } = dialog;
    if (request) await giveOrder(handle, { action: 'reject', request, reason });
    else await answerWithKeys(handle, dialog, readScreen, 'Escape');
    return request !== null;
  },

  cannot: (dialog, screen) =>
    dialog.request
      ? []
      : unlessOnScreen(dialog, readScreen(screen), readDialogAtYes(screen) ? [] : ['approve']),
  options: ({ request }) => (request ? ['Yes', 'No'] : []),
  choose: (handle, { request }, number) =>
    giveOrder(handle, { action: number === 1 ? 'approve' : 'reject', request: request ?? '' }),
};
