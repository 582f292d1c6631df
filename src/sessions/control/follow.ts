import { stopIfCancelled } from '../../host/caller.ts';
import { until } from '../../host/processes.ts';
import { loadSessions } from '../current.ts';
import type { Session } from '../record.ts';

const POLL_MS = 100;

/** A session as it is now, following its launch if the agent has since taken another id. */
export async function refresh(session: Session, options?: { inspect: boolean }): Promise<Session> {
  const sessions = await loadSessions([], () => {}, options);
  const same = sessions.find(({ session_id }) => session_id === session.session_id);
  if (same && same.ended !== 'replaced') return same;
  const continues = ({ launch_id, pid }: Session) =>
    (launch_id !== null && launch_id === session.launch_id) || (pid !== null && pid === session.pid);
  const successor = sessions.find((each) => each.ended !== 'replaced' && continues(each));
  // Between the end of one conversation and the start of the next, the session stands as it did.
  const between =
    same && Date.now() - Date.parse(same.since) < 2000
      ? { ...same, ended: null, state: 'running' as const }
      : same;
  return successor ?? between ?? { ...session, state: 'done', ended: 'hangup' };
}

/** Follows a session until the condition holds or time runs out, and returns it as it then is. */
export async function follow(
  session: Session,
  condition: (session: Session) => boolean,
  timeoutMs: number,
): Promise<Session> {
  let now = session;
  const holds = async () => {
    stopIfCancelled();
    now = await refresh(now);
    // The watcher's last look may be from before what the caller has just done.
    if (condition(now)) now = await refresh(now, { inspect: true });
    return condition(now);
  };
  await until(holds, timeoutMs, POLL_MS);
  return now;
}
