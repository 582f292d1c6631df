import * as z from 'zod/mini';
import { statePath } from '../store/paths.ts';
import { loadRecord, recordFiles, type Warn } from '../store/read.ts';
import { completeSession, type Session, sessionFileSchema } from './record.ts';

export const SESSIONS_FOLDER = statePath('agents');

export function sessionPath(id: string): string {
  return statePath('agents', `${id}.json`);
}

/** Compiled, because one command may read thousands. */
let compiledSchema: typeof sessionFileSchema | undefined;

export function loadSession(path: string, warn: Warn): Session | undefined {
  compiledSchema ??= z.compile(sessionFileSchema);
  const stored = loadRecord(path, compiledSchema, warn);
  if (!stored) return undefined;
  if (path.endsWith(`/${stored.session_id}.json`)) return completeSession(stored);
  warn(`Skipped ${path}: its name should be ${stored.session_id}.json.`);
  return undefined;
}

/** The sessions as the watcher last wrote them. */
export function storedSessions(warn: Warn): Session[] {
  return recordFiles(SESSIONS_FOLDER).flatMap((path) => loadSession(path, warn) ?? []);
}
