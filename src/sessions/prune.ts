import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { removeOlderThan } from '../host/files.ts';
import { statePath } from '../store/paths.ts';
import { DAY_MS } from '../text/age.ts';
import { sessionPath } from './files.ts';
import { historyPath } from './history.ts';
import { isAlive, type Session } from './record.ts';

/** As long as `ad undo` can bring back the task that it belonged to. */
const KEPT_MS = 30 * DAY_MS;

/** Those of a task are never among them, since it can still resume them. */
export function longDead(sessions: Session[], taskIds: Set<string>): Session[] {
  const isOld = ({ updated_at }: Session) => Date.now() - Date.parse(updated_at) >= KEPT_MS;
  return sessions.filter((each) => !isAlive(each) && !taskIds.has(each.task_id ?? '') && isOld(each));
}

/** Forgets long-dead sessions and returns their ids. */
export function pruneSessions(sessions: Session[], taskIds: Set<string>, { dryRun = false } = {}): string[] {
  const dead = longDead(sessions, taskIds).map(({ session_id }) => session_id);
  if (dryRun) return dead;
  for (const id of dead) for (const path of [historyPath(id), sessionPath(id)]) rmSync(path, { force: true });
  const known = new Set(sessions.map(({ session_id }) => session_id));
  removeOlderThan(statePath('history'), KEPT_MS, (name) => !known.has(basename(name, '.jsonl')));
  return dead;
}
