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

export function hasSettled(session: Session): boolean {
  return !isAlive(session) || session.state !== 'running';
}

/** Goes by the state before pins. */
export function outcomeOf(session: Session | undefined): Outcome {
  if (!session) return 'finished';
  if (!hasSettled(session)) return 'timed out';
  if (session.state === 'error') return 'error';
  if (isDialog(session.state)) return 'needs input';
  return session.outcome ?? 'finished';
}

export function worstExitCode(outcomes: Outcome[]): number {
  return Object.entries(OUTCOMES).findLast(([name]) => outcomes.some((each) => each === name))?.[1] ?? 0;
}
