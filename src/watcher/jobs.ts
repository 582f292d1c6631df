import { type ChildProcess, spawn } from 'node:child_process';
import { messageOf } from '../errors.ts';
import { shipped } from '../host/installation.ts';
import { log } from './log.ts';

/** How many of each kind run at a time. A merge has a repository to itself. */
const LIMITS = { merge: 4, pr: 2, restack: 1, test: 2, queue: 1, continue: 2, fetch: 2 };
const LONGEST_REST_MS = 10 * 60_000;

/** The exit code of a job whose task was in use. It is due again for the same occasion. */
export const TOO_EARLY = 75;

export type JobKind = keyof typeof LIMITS;

export interface Job {
  kind: JobKind;
  /** A task's id, or for a merge the repository's git folder. */
  subject: string;
  /** What it is due for. It is not run twice for the same; left out, it is run for as long as it is due. */
  occasion?: string;
}

interface Run {
  kind: JobKind;
  process?: ChildProcess;
  occasion?: string;
  failures: number;
  notBefore: number;
}

/** Runs long work in processes of their own, which hold up no hook and outlive a watcher that is killed. */
export class Jobs {
  private readonly runs = new Map<string, Run>();

  get isBusy(): boolean {
    return [...this.runs.values()].some(({ process }) => process);
  }

  start({ kind, subject, occasion }: Job): void {
    const run = this.runs.get(`${kind} ${subject}`) ?? { kind, failures: 0, notBefore: 0 };
    const isDone = occasion !== undefined && occasion === run.occasion;
    if (run.process || isDone || performance.now() < run.notBefore) return;
    if ([...this.runs.values()].filter((each) => each.kind === kind && each.process).length >= LIMITS[kind])
      return;
    const ended = (code: number | null) => {
      run.process = undefined;
      if (code === TOO_EARLY) run.occasion = undefined;
      run.failures = code === 0 || (occasion !== undefined && code !== TOO_EARLY) ? 0 : run.failures + 1;
      run.notBefore = performance.now() + Math.min((2 ** run.failures - 1) * 1000, LONGEST_REST_MS);
    };
    run.occasion = occasion;
    run.process = spawn(process.execPath, [shipped('bin', 'ad.cjs'), 'job', kind, subject], {
      detached: true,
      stdio: 'ignore',
    })
      .on('exit', ended)
      .on('error', (error) => {
        log(`Could not start background work: ${messageOf(error)}`);
        ended(1);
      });
    run.process.unref();
    this.runs.set(`${kind} ${subject}`, run);
  }

  /** It is due again afterwards, for the same occasion too. */
  cancel(kind: JobKind, subject: string): void {
    const run = this.runs.get(`${kind} ${subject}`);
    if (!run?.process || run.process.killed) return;
    run.process.kill('SIGTERM');
    run.occasion = undefined;
  }

  /** Forgets what it knew of other subjects, and ends their tests. */
  keepOnly(subjects: Set<string>): void {
    for (const [key, { kind, process }] of this.runs) {
      const subject = key.slice(kind.length + 1);
      if (subjects.has(subject)) continue;
      if (!process) this.runs.delete(key);
      else if (kind === 'test') this.cancel(kind, subject);
    }
  }
}
