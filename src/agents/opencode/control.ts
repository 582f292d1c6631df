import { giveOrder } from '../channel.ts';
import type { Control, OpenDialog, Receipt, Remote } from '../control.ts';
import { pasteDraft, submitDraft, withoutCompletion, withoutQuitting } from '../input-box.ts';
import { pressable } from '../key-bindings.ts';
import { leftToUser } from '../refusals.ts';
import { isBlankStart, readDraft } from './screen.ts';
import { submitKeys } from './settings.ts';

export const control: Control = {
  async send(remote, text) {
    // Only the terminal knows which agent and model a new conversation is to have.
    if (isBlankStart(await remote.screen())) return begin(remote, text);
    await giveOrder(remote, { action: 'send', text });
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

async function begin(remote: Remote, text: string): Promise<Receipt> {
  const keys = pressable(submitKeys({ directory: remote.session.directory ?? '/', env: remote.env }));
  const draft = async () => readDraft(await remote.screen());
  await pasteDraft(remote, withoutCompletion(asText(text)), draft);
  await submitDraft(remote, keys, async () => !(await draft()));
  return 'turn';
}

/** As through the socket, a slash starts no command. */
function asText(text: string): string {
  return withoutQuitting(text).replace(/^\//, ' /');
}

/** Keys are no substitute: Enter takes whichever button is selected, and that may be "Allow always". */
function requireRequest({ request }: OpenDialog): string {
  if (request) return request;
  throw leftToUser('OpenCode did not report this dialog, so ad cannot answer it.');
}
