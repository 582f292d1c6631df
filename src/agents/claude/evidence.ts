import { join } from 'node:path';
import * as z from 'zod/mini';
import { loadRecord } from '../../store/read.ts';
import type { Observer, Whereabouts } from '../adapter.ts';
import type { Evidence } from '../events.ts';
import { readScreen } from './screen.ts';
import { configFolderOf } from './settings.ts';

const statusSchema = z.object({
  sessionId: z.string(),
  status: z.string(),
  waitingFor: z.nullish(z.string()),
  statusUpdatedAt: z.optional(z.number()),
});

/** All that the file says of a dialog that is Claude Code's own, and no tool's. */
const UNNAMED_DIALOG = 'dialog open';

/** Claude Code keeps a file per process, which knows what no hook tells: Esc, a rejection, an approval. */
export function readStatusFile({ session_id, pid, conversation }: Whereabouts): Evidence | undefined {
  if (!pid || !conversation) return undefined;
  const path = join(configFolderOf(conversation), 'sessions', `${pid}.json`);
  // The file is Claude Code's own business: caught half written, it is just no evidence.
  const file = loadRecord(path, statusSchema, () => {});
  if (file?.sessionId !== session_id) return undefined;
  const changedAt = file.statusUpdatedAt;
  if (file.status === 'busy') return { state: 'running', changedAt };
  if (file.status === 'idle' || file.status === 'shell')
    return { state: 'idle_prompt', background: file.status === 'shell', changedAt };
  if (file.status !== 'waiting') return undefined;
  const state = file.waitingFor === 'input needed' ? 'question' : 'permission';
  return { state, reason: file.waitingFor ?? undefined, changedAt };
}

/** The status file leads. Where it knows only that some dialog is open, the screen may say which. */
export const evidence: Pick<Observer, 'statusFile' | 'screen' | 'mayGoOn'> = {
  // It stays busy until every Stop hook has returned, be that from settings, a plugin or a skill.
  mayGoOn: (session) => readStatusFile(session)?.state === 'running',

  statusFile(session) {
    const told = readStatusFile(session);
    return told?.reason === UNNAMED_DIALOG ? undefined : told;
  },

  screen(screen, _pane, session) {
    const seen = readScreen(screen);
    const told = session && readStatusFile(session);
    if (told?.reason !== UNNAMED_DIALOG) return seen;
    return { ...(seen?.reason ? seen : told), changedAt: told.changedAt, replaces: true };
  },
};
