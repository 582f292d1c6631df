import { join } from 'node:path';
import * as z from 'zod/mini';
import { loadRecord } from '../../store/read.ts';
import type { Whereabouts } from '../adapter.ts';
import type { Sighting } from '../events.ts';
import { configFolderOf } from './settings.ts';

const statusSchema = z.object({
  sessionId: z.string(),
  status: z.string(),
  waitingFor: z.nullish(z.string()),
  statusUpdatedAt: z.optional(z.number()),
});

/** All that the file says of a dialog that is Claude Code's own, and no tool's. */
export const UNNAMED_DIALOG = 'dialog open';

/** Claude Code keeps a file per process, which knows what no hook tells: Esc, a rejection, an approval. */
export function readStatusFile({ session_id, pid, conversation }: Whereabouts): Sighting | undefined {
  if (!pid || !conversation) return undefined;
  const path = join(configFolderOf(conversation), 'sessions', `${pid}.json`);
  // The file is Claude Code's own business: caught half written, it is just no evidence.
  const file = loadRecord(path, statusSchema, () => {});
  if (file?.sessionId !== session_id) return undefined;
  const changedAt = file.statusUpdatedAt;
  if (file.status === 'busy') return { state: 'running', changedAt };
  if (file.status === 'idle') return { state: 'idle_prompt', changedAt };
  if (file.status !== 'waiting') return undefined;
  const state = file.waitingFor === 'input needed' ? 'question' : 'permission';
  return { state, reason: file.waitingFor ?? undefined, changedAt };
}
