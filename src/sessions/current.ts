import { recordFiles, type Warn } from '../store/read.ts';
import type { Workplace } from './claims.ts';
import { gatherEvidence, isUnsettled, loadServers, socketsOf } from './evidence.ts';
import { loadSession, SESSIONS_FOLDER } from './files.ts';
import { fold, type Sessions } from './fold.ts';
import { type Delivery, listInbox, openLetter } from './inbox.ts';
import { isAlive, type Session } from './record.ts';
import { isWatcherRunning, wakeWatcher } from './wake.ts';

/** Every session as it is now, whether or not the watcher has caught up. Writes nothing and waits for no lock. */
export async function loadSessions(
  workplaces: Workplace[],
  warn: Warn,
  { inspect = false } = {},
): Promise<Session[]> {
  // The inbox comes first: what the watcher takes out of it meanwhile is in the files by then.
  const waiting = waitingDeliveries();
  const sessions: Sessions = new Map();
  for (const path of recordFiles(SESSIONS_FOLDER)) {
    const session = loadSession(path, warn);
    if (session) sessions.set(session.session_id, session);
  }
  const apply = (deliveries: Delivery[]) => {
    for (const delivery of deliveries) fold(sessions, delivery, () => workplaces);
  };
  apply(waiting);

  // The watcher's last look may be a second old, which is too old for a caller about to act on it.
  if (inspect || !isWatcherRunning()) {
    const unsettled = [...sessions.values()].filter(isUnsettled).filter(({ source }) => source !== 'file');
    const at = Date.now();
    apply(await gatherEvidence(unsettled, await loadServers(socketsOf(unsettled)), at));
    if (
      waiting.length > 0 ||
      unsettled.some((each) => isAlive(each) || each !== sessions.get(each.session_id))
    ) {
      wakeWatcher();
    }
  }
  return [...sessions.values()];
}

function waitingDeliveries(): Delivery[] {
  return listInbox().flatMap((letter) => {
    try {
      return openLetter(letter) ?? [];
    } catch {
      // The watcher logs and discards it.
      return [];
    }
  });
}
