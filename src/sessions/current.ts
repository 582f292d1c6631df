import { existsSync } from 'node:fs';
import type { Warn } from '../store/read.ts';
import { catchUp } from './batch.ts';
import type { Workplace } from './claims.ts';
import { followClockBack } from './clock.ts';
import { gatherEvidence } from './evidence.ts';
import { storedSessions } from './files.ts';
import { fold, type Sessions } from './fold.ts';
import { type Delivery, type Letter, listInbox, openLetter } from './inbox.ts';
import { isWatcherCurrent } from './lease.ts';
import { isUnsettled, loadServers, socketsOf } from './panes.ts';
import { isAlive, type Session } from './record.ts';
import { wakeWatcher } from './wake.ts';

/** Every session as it is now, whether or not the watcher has caught up. Writes no record and waits for no lock. */
export async function loadSessions(
  workplaces: Workplace[],
  warn: Warn,
  { inspect = false } = {},
): Promise<Session[]> {
  const { sessions, waiting } = readTogether(warn);
  const apply = (deliveries: Delivery[]) => {
    for (const delivery of deliveries) fold(sessions, delivery, () => workplaces);
  };
  apply(waiting);

  // The watcher's last look may be a second old, which is too old for a caller about to act on it.
  if (inspect || !isWatcherCurrent()) {
    const unsettled = [...sessions.values()].filter((each) => each.source !== 'file' && isUnsettled(each));
    const at = Date.now();
    apply(await gatherEvidence(unsettled, await loadServers(socketsOf(unsettled)), at));
    const needsWatching = (each: Session) => isAlive(each) || each !== sessions.get(each.session_id);
    if (waiting.length > 0 || unsettled.some(needsWatching)) wakeWatcher();
  }
  return [...sessions.values()];
}

/** The records, and the events that they do not hold yet. */
function readTogether(warn: Warn): { sessions: Sessions; waiting: Delivery[] } {
  // The inbox comes first: what the watcher takes out of it meanwhile is in the records by then.
  let letters = listInbox();
  const opened = new Map(letters.map((letter) => [letter, deliveryIn(letter)]));
  for (;;) {
    const sessions: Sessions = new Map(storedSessions(warn).map((each) => [each.session_id, each]));
    const counted = catchUp(sessions, letters);
    followClockBack(sessions, letters);
    const left = letters.filter(({ path }) => existsSync(path));
    // Of a letter that went meanwhile, nothing tells whether its record was read before or after.
    if (left.length < letters.length) letters = left;
    else return { sessions, waiting: left.flatMap((each) => (!counted.has(each) && opened.get(each)) || []) };
  }
}

function deliveryIn(letter: Letter): Delivery | undefined {
  try {
    return openLetter(letter);
  } catch {
    // The watcher logs and discards it.
    return undefined;
  }
}
