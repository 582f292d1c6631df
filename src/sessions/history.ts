import { appendFileSync, statSync } from 'node:fs';
import * as z from 'zod/mini';
import { readText } from '../host/files.ts';
import { ensureStateFolder, statePath } from '../store/paths.ts';
import { writeAtomically } from '../store/write.ts';
import type { Session } from './record.ts';
import type { Observation } from './transition.ts';

const SIZE_LIMIT = 16 * 1024;
const LINES_KEPT = 40;

const entrySchema = z.lazy(() =>
  z.object({ at: z.string(), source: z.string(), event: z.string(), state: z.string() }),
);

/** What happened, and the state that it left. It holds no text of the agent's. */
type HistoryEntry = z.infer<typeof entrySchema>;

export const historyPath = (id: string): string => statePath('history', `${id}.jsonl`);

export function appendHistory({ session_id, state }: Session, { at, source, event }: Observation): void {
  const entry: HistoryEntry = { at: new Date(at).toISOString(), source, event: event.type, state };
  const path = historyPath(session_id);
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined) ensureStateFolder('history');
  else if (size > SIZE_LIMIT)
    writeAtomically(path, (readText(path) ?? '').split('\n').slice(-LINES_KEPT).join('\n'), { fsync: false });
  appendFileSync(path, `${JSON.stringify(entry)}\n`, { mode: 0o600 });
}

export function loadHistory(id: string): HistoryEntry[] {
  const whole = (readText(historyPath(id)) ?? '').split('\n').filter((line) => /^\{[^{}]*\}$/.test(line));
  return whole.slice(-LINES_KEPT).flatMap((line) => entrySchema.safeParse(JSON.parse(line)).data ?? []);
}
