import { loadSession, SESSIONS_FOLDER } from '../sessions/files.ts';
import type { Session } from '../sessions/record.ts';
import { recordFiles, type Warn } from '../store/read.ts';

/** The sessions as the watcher last wrote them, for a caller that must start nothing. */
export function storedSessions(warn: Warn): Session[] {
  return recordFiles(SESSIONS_FOLDER).flatMap((path) => loadSession(path, warn) ?? []);
}
