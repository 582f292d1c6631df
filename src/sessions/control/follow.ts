import { stopIfCancelled } from '../../host/caller.ts';
import { until } from '../../host/processes.ts';
import { oneLine } from '../../text/plain.ts';
import { loadSessions } from '../current.ts';
import { isAlive, type Session, workBehind } from '../record.ts';
import { isDialog } from '../states.ts';

const POLL_MS = 100;

/** A session as it is now, following its launch if the agent has since taken another id. */
export async function refresh(session: Session, options?: { inspect: boolean }): Promise<Session> {
  return nowAmong(await loadSessions([], () => {}, options), session);
}

function nowAmong(sessions: Session[], session: Session): Session {
  const same = sessions.find(({ session_id }) => session_id === session.session_id);
  if (same && same.ended !== 'replaced') return workBehind(same, sessions) ?? same;
  const continues = ({ launch_id, pid }: Session) =>
    (launch_id !== null && launch_id === session.launch_id) || (pid !== null && pid === session.pid);
  const successor = sessions.find((each) => each.ended !== 'replaced' && continues(each));
  // Between the end of one conversation and the start of the next, the session stands as it did.
  const between =
    same && Date.now() - Date.parse(same.since) < 2000
      ? { ...same, ended: null, state: 'running' as const }
      : same;
  if (successor) return workBehind(successor, sessions) ?? successor;
  return between ?? { ...session, state: 'done', ended: 'hangup' };
}

/** Follows a session until the condition holds or time runs out, and returns it as it then is. */
export async function follow(
  session: Session,
  condition: (session: Session) => boolean,
  timeoutMs: number,
): Promise<Session> {
  const [now = session] = await followAll([session], (each) => each.every(condition), timeoutMs);
  return now;
}

export async function followAll(
  sessions: Session[],
  condition: (sessions: Session[]) => boolean,
  timeoutMs: number,
): Promise<Session[]> {
  let now = sessions;
  const holdsAfterLook = async (options?: { inspect: boolean }) => {
    const all = await loadSessions([], () => {}, options);
    now = now.map((session) => nowAmong(all, session));
    return condition(now);
  };
  const holds = async () => {
    stopIfCancelled();
    // The watcher's last look may be from before what the caller has just done.
    return (await holdsAfterLook()) && holdsAfterLook({ inspect: true });
  };
  await until(holds, timeoutMs, POLL_MS);
  return now;
}

/** From best to worst, with the exit code of each. */
const OUTCOMES = {
  finished: 0,
  interrupted: 4,
  'needs input': 3,
  'timed out': 124,
  error: 1,
} as const;
type Outcome = keyof typeof OUTCOMES;
export const OUTCOME_NAMES = Object.keys(OUTCOMES) as Outcome[];

/** A hook of the user's, or an agent's own reviewer, answers a dialog about as soon as it is announced. */
const ANSWERED_MS = 1000;

const isAtWork = (session: Session): boolean => isAlive(session) && session.state === 'running';

export function hasSettled(session: Session): boolean {
  const isFleeting =
    session.dialogs.length > 0 && Math.abs(Date.now() - Date.parse(session.since)) < ANSWERED_MS;
  return !isAtWork(session) && !isFleeting;
}

/** Goes by the state before pins. */
export function outcomeOf(session: Session | undefined): Outcome {
  if (!session) return 'finished';
  if (isAtWork(session)) return 'timed out';
  if (session.state === 'error') return 'error';
  if (isDialog(session.state)) return 'needs input';
  return session.outcome ?? 'finished';
}

export function worstExitCode(outcomes: Outcome[]): number {
  return Object.entries(OUTCOMES).findLast(([name]) => outcomes.some((each) => each === name))?.[1] ?? 0;
}

export function describeOutcome(result: { label: string; outcome: Outcome; reason: string | null }): string {
  const { label, outcome, reason } = result;
  return `${label} ${outcome}${reason && reason !== outcome ? `: ${oneLine(reason)}` : ''}`;
}
