import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { statePath } from '../../store/paths.ts';
import { loadRecord } from '../../store/read.ts';
import { saveRecord } from '../../store/write.ts';
import type { Sessions } from '../fold.ts';
import { completeSession, type Session, sessionFileSchema } from '../record.ts';
import type { EventFile } from './inbox.ts';

// A batch is some events together with all that they changed. The watcher writes it in one step before
// it touches a record, so an event counts exactly once, wherever the watcher is killed and whenever a command reads.

const batchFile = (): string => statePath('watcher.batch');

const batchSchema = z.lazy(() =>
  z.object({
    files: z.array(z.string()),
    changed: z.array(sessionFileSchema),
    removed: z.array(z.string()),
  }),
);

export function openBatch(files: EventFile[], changed: Session[], removed: string[]): void {
  const batch = { schema_version: 1, files: files.map(({ id }) => id), changed, removed };
  saveRecord(batchFile(), batch, { fsync: false });
}

export function closeBatch(): void {
  rmSync(batchFile(), { force: true });
}

/** Brings sessions up to an open batch, and returns those of the waiting events that it has counted. */
export function catchUp(sessions: Sessions, waiting: EventFile[]): Set<EventFile> {
  const batch = waiting.length > 0 ? loadRecord(batchFile(), batchSchema, () => {}) : undefined;
  const ids = new Set(batch?.files);
  const counted = new Set(waiting.filter(({ id }) => ids.has(id)));
  // Its events go last, so without them the records hold it all, and may have moved on.
  if (!batch || counted.size === 0) return counted;
  for (const id of batch.removed) sessions.delete(id);
  for (const stored of batch.changed) sessions.set(stored.session_id, completeSession(stored));
  return counted;
}

/** A hook may be this long in handing over an event that it has written. */
const IN_FLIGHT_MS = 1000;

/**
 * After the clock is set back, waits that began "in the future" are dated before the events that are waiting.
 * Otherwise they would not age, and the next events would pass for stragglers.
 */
export function followClockBack(sessions: Sessions, [oldest]: EventFile[]): void {
  const now = new Date();
  const present = now.toISOString();
  for (const [id, session] of sessions) {
    // Another program's record is its own to keep.
    if (session.since <= present || session.source === 'file') continue;
    const since = new Date(Math.min(now.getTime(), oldest?.at ?? Infinity) - IN_FLIGHT_MS).toISOString();
    const notified = session.notified === session.since ? since : null;
    sessions.set(id, { ...session, since, updated_at: since, notified });
  }
}
