import { existsSync } from 'node:fs';
import { keepRequest, keptRequest, releaseRequest, waitingRequests } from '../agents/requests.ts';
import { type Delivery, inboxFolder } from '../sessions/inbox/inbox.ts';
import type { Session } from '../sessions/record.ts';
import { brief } from '../sessions/rules/change.ts';

export function keepWhatIsAsked({ session, event, asking }: Delivery): void {
  if (!asking || event.type !== 'asked') return;
  keepRequest(keptRequest(session, { call: brief(event.call), request: event.request ?? null }), asking);
}

/** No signal tells a hook that waits beside a dialog that this was answered by hand. */
export function releaseHooks(sessions: Session[]): void {
  const open = new Set(
    sessions.flatMap(({ session_id, dialogs }) =>
      dialogs.flatMap((dialog) => [dialog.request, keptRequest(session_id, dialog)]),
    ),
  );
  const inFlight = (request: string) =>
    ['part', 'event'].some((kind) => existsSync(`${inboxFolder()}/${request}.${kind}`));
  for (const request of waitingRequests())
    if (!open.has(request) && !inFlight(request)) releaseRequest(request);
}
