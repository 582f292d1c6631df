import { basename } from 'node:path';
import { countUsage } from '../board/cost.ts';
import { loadBoard } from '../board/load.ts';
import { removeOlderThan } from '../host/files.ts';
import { isRunning } from '../host/processes.ts';
import { paneSocketName } from '../sessions/launching/pane-socket.ts';
import { longDead, pruneSessions } from '../sessions/prune.ts';
import { isAlive } from '../sessions/record.ts';
import { removeAbandonedLocks } from '../store/lock.ts';
import { statePath } from '../store/paths.ts';
import { DAY_MS } from '../text/age.ts';
import { log } from './log.ts';

/** So that a month can be compared with the same one a year before. */
const COSTS_KEPT_MS = 400 * DAY_MS;
const CACHES_KEPT_MS = 30 * DAY_MS;
/** What a killed command leaves of an atomic write. */
const HALF_WRITTEN = /\.json\.\d+$|^watcher\.batch\.\d+$/;

/** Keeps the state folder from growing without bound. Tasks, settings, trust and undo are never touched. */
export async function sweep(): Promise<void> {
  const board = await loadBoard(log);
  const taskIds = new Set(board.tasks.map(({ id }) => id));
  // What a session cost must be counted while its record still names the transcript.
  countUsage({ ...board, sessions: longDead(board.sessions, taskIds) }, log);
  pruneSessions(board.sessions, taskIds);

  const recorded = new Set(board.sessions.map(({ session_id }) => session_id));
  const launches = board.sessions.filter(isAlive).flatMap(({ launch_id }) => launch_id ?? []);
  const inUse = new Set(launches.flatMap((id) => [`${id}.md`, paneSocketName(id)]));
  removeOlderThan(statePath('costs'), COSTS_KEPT_MS, (name) => !recorded.has(basename(name, '.json')));
  for (const folder of ['outlook', 'compiled', 'tests']) removeOlderThan(statePath(folder), CACHES_KEPT_MS);
  for (const folder of ['launches', 'sockets', 'diagrams'])
    removeOlderThan(statePath(folder), DAY_MS, (name) => !inUse.has(name));
  removeAbandonedLocks(DAY_MS);
  removeOlderThan(statePath('channels'), DAY_MS, (pid) => !isRunning(Number(pid)));
  removeOlderThan(statePath('inbox'), DAY_MS, (name) => name.endsWith('.part'));
  for (const folder of ['', 'agents', 'tasks', 'journal', 'costs'])
    removeOlderThan(statePath(folder), DAY_MS, (name) => HALF_WRITTEN.test(name));
}
