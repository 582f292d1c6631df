import { existsSync } from 'node:fs';
import { releaseRequest, waitingRequests } from '../agents/requests.ts';
import { inboxFolder } from '../sessions/inbox/inbox.ts';
import type { Session } from '../sessions/record.ts';

/** No signal tells a hook that waits beside a dialog that this was answered by hand. */
export function releaseHooks(sessions: Session[]): void {
  const open = new Set(sessions.flatMap(({ dialogs }) => dialogs.map(({ request }) => request)));
  const inFlight = (request: string) =>
    ['part', 'event'].some((kind) => existsSync(`${inboxFolder()}/${request}.${kind}`));
  for (const request of waitingRequests())
    if (!open.has(request) && !inFlight(request)) releaseRequest(request);
}
