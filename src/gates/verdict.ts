import { Failure, type Fault } from '../errors.ts';

/** What a gate has to say. One that lets something pass returns nothing. */
export interface Verdict {
  gate: string;
  decision: 'deny' | 'ask' | 'warn';
  message: string;
  details?: string[];
  /** Left out, it is the work that was judged. */
  fault?: Fault;
  /** How to go on. */
  hint?: string;
}

/** Throws for a refusal, and passes on a warning. */
export function enforce(verdict: Verdict | undefined, warn: (message: string) => void): void {
  if (!verdict) return;
  const { gate, decision, message, details = [], hint, fault = 'task' } = verdict;
  if (decision !== 'warn')
    throw new Failure(`${message} (${gate})`, { code: gate.replaceAll('-', '_'), fault, details, hint });
  warn([message, ...details, hint].filter(Boolean).join(' '));
}
