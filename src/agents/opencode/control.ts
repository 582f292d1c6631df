import { giveOrder } from '../channel.ts';
import type { Control, OpenDialog } from '../control.ts';
import { leftToUser } from '../refusals.ts';
import { isBlankStart } from './screen.ts';

export const control: Control = {
  async send(remote, text) {
    // Only the terminal knows which agent and model a new conversation is to have.
    if (isBlankStart(await remote.screen())) await remote.paste(text, 'Enter');
    else await giveOrder(remote, { action: 'send', text });
    return 'turn';
  },

  interrupt: (remote) => giveOrder(remote, { action: 'interrupt' }),
  approve: async (remote, dialog) =>
    giveOrder(remote, { action: 'approve', request: requireRequest(dialog) }),
  answer: async (remote, dialog, text) =>
    giveOrder(remote, { action: 'answer', request: requireRequest(dialog), text }),

  async reject(remote, dialog, reason) {
    await giveOrder(remote, { action: 'reject', request: requireRequest(dialog), reason });
    return dialog.kind === 'permission';
  },
};

/** Keys are no substitute: Enter takes whichever button is selected, and that may be "Allow always". */
function requireRequest({ request }: OpenDialog): string {
  if (request) return request;
  throw leftToUser('OpenCode did not report this dialog, so ad cannot answer it.');
}
