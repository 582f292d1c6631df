import { giveOrder } from '../channel.ts';
import { ANSWERS, type Control, type OpenDialog, type PaneHandle, type Receipt } from '../control.ts';
import type { Evidence } from '../events.ts';
import { pasteDraft, submitDraft, withoutCompletion, withoutQuitting } from '../input-box.ts';
import { pressable } from '../key-bindings.ts';
import { leftToUser, requireNoScreenCommand } from '../refusals.ts';
import { bottomLines } from '../screens.ts';
import { submitKeys } from './settings.ts';

/** The lower edge of the input box. A dialog takes the box's place, so with it there, none is open. */
const BOX_END = /^ *╹▀{4}/;
const PLACEHOLDER = /^ *┃ +Ask anything(\.\.\.|…) "/;

export function readScreen(screen: string): Evidence | undefined {
  const lines = bottomLines(screen, 60);
  const end = lines.findLastIndex((line) => BOX_END.test(line));
  if (end < 0) {
    const asks = lines.slice(-5).some((line) => /^ *┃ +Allow once +Allow always +Reject/.test(line));
    return asks ? { state: 'permission' } : undefined;
  }
  if (/esc (again to )?interrupt/.test(lines.slice(end).join('\n'))) return { state: 'running' };
  // The box looks idle while a first prompt is on its way, so it takes more to say so.
  const lastReply = lines.slice(0, end).findLast((line) => /^ +▣ /.test(line));
  const replied = /· (\d[\d.]*(ms|s|m|h)\b|interrupted)/.test(lastReply ?? '');
  return replied || isBlankStart(screen) ? { state: 'idle_prompt' } : undefined;
}

export function upToReply(screen: string[]): string[] {
  const end = screen.findLastIndex((line) => line.includes('▣'));
  return end < 0 ? screen : screen.slice(0, end);
}

/** The start screen with nothing typed. It has no conversation, so no dialog can open on it. */
export function isBlankStart(screen: string): boolean {
  return PLACEHOLDER.test(boxLines(screen)[0] ?? '');
}

/** The last line of the box names the agent and its model. */
export function readDraft(screen: string): string {
  return isBlankStart(screen) ? '' : boxLines(screen).slice(0, -1).join('\n');
}

function boxLines(screen: string): string[] {
  const lines = bottomLines(screen, 60);
  const end = lines.findLastIndex((line) => BOX_END.test(line));
  const top = lines.findLastIndex((line, index) => index < end && !/^ *┃/.test(line));
  return lines.slice(top + 1, Math.max(end, 0)).filter((line) => /^ *┃ {1,4}\S/.test(line));
}

const SCREEN_COMMANDS = `agents clear compact connect continue debug diff editor exit export help mcps models move new
  q quit redo resume sessions share skills status summarize themes thinking undo unshare update variants`;

export const control: Control = {
  async send(handle, text) {
    requireNoScreenCommand(text, SCREEN_COMMANDS);
    // Only the terminal knows which agent and model a new conversation is to have.
    if (isBlankStart(await handle.screen())) return begin(handle, text);
    await giveOrder(handle, { action: 'send', text });
    return 'turn';
  },

  interrupt: (handle) => giveOrder(handle, { action: 'interrupt' }),
  approve: async (handle, dialog) =>
    giveOrder(handle, { action: 'approve', request: requireRequest(dialog) }),
  answer: async (handle, dialog, text) =>
    giveOrder(handle, { action: 'answer', request: requireRequest(dialog), text }),

  async reject(handle, dialog, reason) {
    await giveOrder(handle, { action: 'reject', request: requireRequest(dialog), reason });
    return dialog.kind === 'permission';
  },

  cannot: ({ request }) => (request ? [] : [...ANSWERS]),
  options: ({ kind, request }) =>
    kind === 'permission' && request ? ['Allow once', 'Allow always', 'Reject'] : [],
  choose: async (handle, dialog, number) =>
    giveOrder(handle, {
      request: requireRequest(dialog),
      ...(number < 3 ? { action: 'approve', always: number === 2 } : { action: 'reject' }),
    }),
};

async function begin(handle: PaneHandle, text: string): Promise<Receipt> {
  const keys = pressable(submitKeys({ directory: handle.session.directory ?? '/', env: handle.env }));
  const draft = async () => readDraft(await handle.screen());
  await pasteDraft(handle, withoutCompletion(withoutQuitting(text)), draft);
  await submitDraft(handle, keys, async () => !(await draft()));
  return 'turn';
}

/** Keys are no substitute: Enter takes whichever button is selected, and that may be "Allow always". */
function requireRequest({ request }: OpenDialog): string {
  if (request) return request;
  throw leftToUser('OpenCode did not report this dialog, so ad cannot answer it.');
}
