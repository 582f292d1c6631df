import { oneLine } from '../../text/plain.ts';
import { isAlive, type Session } from '../record.ts';
import { isDialog } from '../states.ts';

/** From best to worst, with the exit code of each. */
const OUTCOMES = {
  finished: 0,
  interrupted: 4,
  'needs input': 3,
  'timed out': 124,
  error: 1,
} as const;
export type Outcome = keyof typeof OUTCOMES;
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
