import { giveOrder } from '../channel.ts';
import type { Control, OpenDialog, PaneHandle, Receipt } from '../control.ts';
import { pasteDraft, submitDraft, withoutCompletion, withoutQuitting } from '../input-box.ts';
import { pressable } from '../key-bindings.ts';
import { leftToUser, requireNoScreenCommand } from '../refusals.ts';
import { isBlankStart, readDraft } from './screen.ts';
import { submitKeys } from './settings.ts';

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
