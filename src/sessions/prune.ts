import { rmSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { namesIn } from '../host/files.ts';
import { statePath } from '../store/paths.ts';
import { sessionPath } from './files.ts';
import { isAlive, type Session } from './record.ts';

/** As long as `ad undo` can bring back the task that it belonged to. */
const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** Forgets long-dead sessions and returns their ids. Those of a task stay, since it can still resume them. */
export function pruneSessions(sessions: Session[], taskIds: Set<string>, { dryRun = false } = {}): string[] {
  const isOld = (time: number) => Date.now() - time >= KEPT_MS;
  const dead = sessions
    .filter(
      (each) => !isAlive(each) && !taskIds.has(each.task_id ?? '') && isOld(Date.parse(each.updated_at)),
    )
    .map(({ session_id }) => session_id);
  if (dryRun) return dead;
  for (const id of dead) {
    rmSync(statePath('history', `${id}.jsonl`), { force: true });
    rmSync(sessionPath(id), { force: true });
  }
  const known = new Set(sessions.map(({ session_id }) => session_id));
  for (const name of namesIn(statePath('history'))) {
    const path = statePath('history', name);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile() && !known.has(basename(name, '.jsonl')) && isOld(stats.mtimeMs))
      rmSync(path, { force: true });
  }
  return dead;
}
