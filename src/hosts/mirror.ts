import { completeSession, type Session, sessionFileSchema } from '../sessions/record.ts';
import { digest } from '../store/digest.ts';
import type { RemoteSession } from './messages.ts';

/** Two machines may know one conversation by the same id, and no host may speak for a session here. */
export const idHere = (id: string, host: string): string => `${id}@${host}`;

const MOMENTS = ['resumes_at', 'asked_at', 'cut_short_at', 'background_at'] as const;

export const shifted = (time: string, ms: number): string => new Date(Date.parse(time) + ms).toISOString();

/** A host's session as a record here. `aheadMs` is how far this machine's clock is ahead of the host's. */
export function sessionHere(host: string, given: RemoteSession, aheadMs: number, before?: Session): Session {
  const { dialog: _, ...facts } = given;
  const earlier = before?.on_host;
  const said = digest(JSON.stringify(given));
  if (before && earlier?.digest === said) return before;
  const isSameWait = before !== undefined && earlier?.since === given.since;
  const since = isSameWait ? before.since : shifted(given.since, aheadMs);
  return completeSession(
    sessionFileSchema.parse({
      ...facts,
      session_id: idHere(given.session_id, host),
      since,
      started_at: before?.started_at ?? shifted(given.started_at, aheadMs),
      updated_at: shifted(given.updated_at, aheadMs),
      ...Object.fromEntries(MOMENTS.map((name) => [name, given[name] && shifted(given[name], aheadMs)])),
      // Only this machine knows what the user has seen, and been told.
      unread: given.unread && !(isSameWait && earlier.unread && !before.unread),
      notified: before?.notified,
      on_host: { ...given, host, digest: said },
    }),
  );
}
