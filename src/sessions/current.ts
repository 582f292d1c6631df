import { existsSync } from 'node:fs';
import type { Warn } from '../store/read.ts';
import type { ClaimableTask } from './claims.ts';
import { gatherEvidence } from './evidence/gather.ts';
import { storedSessions } from './files.ts';
import { fold, type Sessions } from './fold.ts';
import { catchUp, followClockBack } from './inbox/batch.ts';
import { type Delivery, type EventFile, listInbox, readEventFile } from './inbox/inbox.ts';
import { isWatcherCurrent, silentToWatcher } from './inbox/lease.ts';
import { wakeWatcher } from './inbox/wake.ts';
import { isUnsettled, socketsOf, surveyServers } from './panes.ts';
import { isAlive, type Session } from './record.ts';

/** Every session as it is now, whether or not the watcher has caught up. Writes no record and waits for no lock. */
export async function loadSessions(
  tasks: ClaimableTask[],
  warn: Warn,
  { inspect = false } = {},
): Promise<Session[]> {
  const { sessions, waiting } = readTogether(warn);
  const apply = (deliveries: Delivery[]) => {
    for (const delivery of deliveries) fold(sessions, delivery, () => tasks);
  };
  apply(waiting);

  // The watcher's last look may be a second old, which is too old for a caller about to act on it.
  if (inspect || !isWatcherCurrent()) {
    const unsettled = [...sessions.values()].filter((each) => each.source !== 'file' && isUnsettled(each));
    const at = Date.now();
    const silent = silentToWatcher();
    const servers = await surveyServers(socketsOf(unsettled).filter((socket) => !silent.includes(socket)));
    apply(await gatherEvidence(unsettled, servers, at));
    const needsWatching = (each: Session) => isAlive(each) || each !== sessions.get(each.session_id);
    if (waiting.length > 0 || unsettled.some(needsWatching)) wakeWatcher();
  }
  return [...sessions.values()];
}

/** The records, and the events that they do not hold yet. */
function readTogether(warn: Warn): { sessions: Sessions; waiting: Delivery[] } {
  // The inbox comes first: what the watcher takes out of it meanwhile is in the records by then.
  let files = listInbox();
  const opened = new Map(files.map((file) => [file, deliveryIn(file)]));
  for (;;) {
    const sessions: Sessions = new Map(storedSessions(warn).map((each) => [each.session_id, each]));
    const counted = catchUp(sessions, files);
    followClockBack(sessions, files);
    const left = files.filter(({ path }) => existsSync(path));
    // Of an event that went meanwhile, nothing tells whether its record was read before or after.
    if (left.length < files.length) files = left;
    else return { sessions, waiting: left.flatMap((each) => (!counted.has(each) && opened.get(each)) || []) };
  }
}

function deliveryIn(file: EventFile): Delivery | undefined {
  try {
    return readEventFile(file);
  } catch {
    // The watcher logs and discards it.
    return undefined;
  }
}
