import { rmSync } from 'node:fs';
import { readText } from '../../host/files.ts';
import { commandLineOf, signal, until } from '../../host/processes.ts';
import { isWatcherRunning, runningWatcher, watcherPidFile } from '../../sessions/inbox/lease.ts';
import { wakeWatcher } from '../../sessions/inbox/wake.ts';
import { RESTORED } from '../../tasks/hooks.ts';
import { age, DAY_MS } from '../../text/age.ts';
import { count } from '../../text/plain.ts';
import { shellLine } from '../../text/shell.ts';
import { watcherLogFile } from '../../watcher/log.ts';
import { broken, type Finding, fine, note, type Repair, warning } from '../finding.ts';
import { isInUse, runningSessions } from '../known.ts';
import { eventIsTaken, PATIENCE_MS } from '../probe.ts';

/** Time for one that a hook has just started. */
const START_MS = 2000;

const repair: Repair = {
  did: 'started a new watcher',
  async run() {
    // What it had not finished is still in the inbox.
    const pid = await watcherPid();
    if (pid) signal(pid, 'SIGKILL');
    rmSync(watcherPidFile(), { force: true });
    wakeWatcher();
    await until(isWatcherRunning, PATIENCE_MS);
  },
};

export async function checkWatcher(): Promise<Finding> {
  if (!isInUse()) return note('not needed');
  const alive = runningSessions().length;
  // One that was just killed still has its lease, and its id until someone reaps it.
  await until(async () => !isWatcherRunning() || (await watcherPid()) !== undefined, PATIENCE_MS, 200);
  const wasRunning = await until(isWatcherRunning, alive > 0 ? START_MS : 0);
  const pid = await watcherPid();
  const hung = broken(`process ${pid} has stopped answering`, { repair });
  if (!wasRunning && pid && !isWatcherRunning()) return hung;
  if (!wasRunning && alive > 0)
    return broken(`it has stopped, with ${count(alive, 'session')} alive`, { repair });
  // One that had nothing left to do may have ended since, so it is woken as any command would wake it.
  if (await eventIsTaken(wakeWatcher))
    return fine(
      wasRunning
        ? `process ${runningWatcher() ?? pid} takes events from the inbox`
        : 'starts when needed, and takes events from the inbox',
    );
  return wasRunning && pid
    ? hung
    : broken('it does not start, or takes no event from the inbox. To see why, run it in the foreground.', {
        mend: 'ad watch',
      });
}

/** After a restart of the machine, the id in the file may be some other program's. */
async function watcherPid(): Promise<number | undefined> {
  const pid = Number(readText(watcherPidFile()));
  return pid > 0 && /\bad(\.cjs)? watch$/.test(await commandLineOf(pid)) ? pid : undefined;
}

export function checkLog(): Finding[] {
  const recent = (readText(watcherLogFile()) ?? '')
    .split('\n')
    .map((line) => ({ at: line.slice(0, line.indexOf(' ')), message: line.slice(line.indexOf(' ') + 1) }))
    .filter(({ at, message }) => Date.now() - Date.parse(at) < DAY_MS && !message.includes(RESTORED));
  const last = recent.at(-1);
  if (!last) return isInUse() ? [fine('no fault in the last day')] : [];
  const detail = `${count(recent.length, 'fault')} in the last day, the latest ${age(last.at, Date.now())} ago: ${last.message}`;
  return [warning(detail, { mend: shellLine(['tail', watcherLogFile()]) })];
}
