import { Failure, messageOf } from '../errors.ts';
import type { Result } from '../host/run.ts';

/** A `note` is neither good nor bad: something optional, not set up yet, or not tried. */
export type Severity = 'fine' | 'note' | 'warning' | 'broken';

export interface Repair {
  /** In the past tense. Findings that share a repair say the same, and it is made once. */
  did: string;
  run(): unknown;
}

/** How one link stands. */
export interface Finding {
  status: Severity;
  /** Which one, where a link has several: a task, a repository, a tmux server. */
  subject?: string;
  detail: string;
  /** The command that mends it, where that is the user's to run. */
  mend?: string;
  repair?: Repair;
}

type Remedy = Pick<Finding, 'mend' | 'repair'>;

const finding =
  (status: Severity) =>
  (detail: string, remedy?: Remedy): Finding => ({ status, detail, ...remedy });

export const fine = finding('fine');
export const note = finding('note');
export const warning = finding('warning');
export const broken = finding('broken');

/** The line of a program's output that most likely says why it failed. */
export function complaintOf({ code, stdout, stderr }: Result): string {
  const lines = (stderr.trim() || stdout.trim()).split('\n');
  return (lines.find((line) => /error/i.test(line)) ?? lines[0]) || `it ended with code ${code}`;
}

export function asFinding(error: unknown, lead = ''): Finding {
  const more = error instanceof Failure ? [...error.details, error.hint ?? ''] : [];
  return broken([lead + messageOf(error), ...more].join(' ').trim());
}

/** The finding for one of a link's several subjects. A fault in looking at one does not hide the others. */
export async function about(subject: string, check: () => Finding | Promise<Finding>): Promise<Finding> {
  try {
    return { subject, ...(await check()) };
  } catch (error) {
    return { subject, ...asFinding(error) };
  }
}
