import { basename } from 'node:path';
import { statePath } from '../store/paths.ts';
import { loadRecord, type Warn } from '../store/read.ts';
import { completeSession, type Session, sessionFileSchema } from './record.ts';

export const SESSIONS_FOLDER = statePath('agents');

export function sessionPath(id: string): string {
  return statePath('agents', `${id}.json`);
}

export function loadSession(path: string, warn: Warn): Session | undefined {
  const stored = loadRecord(path, sessionFileSchema, warn);
  if (!stored) return undefined;
  if (basename(path, '.json') === stored.session_id) return completeSession(stored);
  warn(`Skipped ${path}: its name should be ${stored.session_id}.json.`);
  return undefined;
}
