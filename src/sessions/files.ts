import { statePath } from '../store/paths.ts';
import { loadRecord, recordFiles, type Warn } from '../store/read.ts';
import { completeSession, type Session, sessionFileSchema } from './record.ts';

export const sessionsFolder = (): string => statePath('agents');

export function sessionPath(id: string): string {
  return statePath('agents', `${id}.json`);
}

export function loadSession(path: string, warn: Warn): Session | undefined {
  const stored = loadRecord(path, sessionFileSchema, warn);
  if (!stored) return undefined;
  if (path.endsWith(`/${stored.session_id}.json`)) return completeSession(stored);
  warn(`Skipped ${path}: its name should be ${stored.session_id}.json.`);
  return undefined;
}

/** The sessions as the watcher last wrote them. */
export function storedSessions(warn: Warn): Session[] {
  return recordFiles(sessionsFolder()).flatMap((path) => loadSession(path, warn) ?? []);
}
