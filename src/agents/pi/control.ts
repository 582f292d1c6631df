import { giveOrder } from '../channel.ts';
import type { Control } from '../control.ts';
import { answerWithKeys } from '../keys.ts';
import { readDialogAtYes, readScreen } from './screen.ts';

/** Only the gates' dialog has a request id. Folder trust and other extensions' dialogs take keys. */
export const control: Control = {
  send: (remote, text) =>
    giveOrder(remote, { action: 'send', text }).then(() => (text.startsWith('/') ? 'command' : 'turn')),
  interrupt: (remote) => giveOrder(remote, { action: 'interrupt' }),

  approve: (remote, dialog) =>
    dialog.request
      ? giveOrder(remote, { action: 'approve', request: dialog.request })
      : answerWithKeys(remote, dialog, readDialogAtYes, 'Enter'),

  async reject(remote, dialog, reason) {
    const { request } = dialog;
    if (request) await giveOrder(remote, { action: 'reject', request, reason });
    else await answerWithKeys(remote, dialog, readScreen, 'Escape');
    return request !== null;
  },
};
