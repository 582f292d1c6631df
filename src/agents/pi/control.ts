import { giveOrder } from '../channel.ts';
import type { Control } from '../control.ts';
import { answerWithKeys } from '../keys.ts';
import { requireNoScreenCommand } from '../refusals.ts';
import { readDialogAtYes, readScreen } from './screen.ts';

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
};
