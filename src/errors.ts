/** Who can mend it: the task's agent, whoever looks after the machine, or whoever gave the command. */
export type Fault = 'task' | 'machine' | 'user';

interface Details {
  /** For programs, which must not have to read the message. */
  code?: string;
  fault?: Fault;
  /** What to try next. */
  hint?: string;
  /** Lines of evidence, such as the files at stake. */
  details?: string[];
  cause?: unknown;
}

/** Something went wrong or was refused, for a reason the user can act on. */
export class Failure extends Error {
  readonly exitCode: number = 1;
  readonly code: string;
  readonly fault: Fault;
  readonly hint: string | undefined;
  readonly details: string[];

  constructor(
    message: string,
    { code = 'refused', fault = 'user', hint, details = [], cause }: Details = {},
  ) {
    super(message, { cause });
    this.code = code;
    this.fault = fault;
    this.hint = hint;
    this.details = details;
  }
}

/** The command line itself is wrong. */
export class Misuse extends Failure {
  override readonly exitCode = 2;
  override readonly code = 'usage';
}

/** The user backed out. It is no `Failure`, so that nothing which goes on after one goes on after this. */
export class Cancelled extends Error {
  constructor() {
    super('Cancelled.');
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** Whatever was thrown, in words that the user can act on. */
export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof Cancelled) return new Failure(error.message, { code: 'cancelled' });
  const machine = { fault: 'machine', details: [messageOf(error)] } satisfies Details;
  if (hasCode(error, 'ENOSPC', 'EDQUOT'))
    return new Failure('The disk is full.', {
      ...machine,
      code: 'disk_full',
      hint: 'Free some space, then try again.',
    });
  if (hasCode(error, 'EROFS', 'EACCES')) {
    const hint = 'Mend that, then try again. To check the state folder, run: ad doctor';
    return new Failure('A file or folder that ad needs is read-only, or not yours.', {
      ...machine,
      code: 'read_only',
      hint,
    });
  }
  return new Failure(messageOf(error), {
    code: 'unexpected',
    fault: 'machine',
    hint: 'For details, set AD_DEBUG=1.',
  });
}

/** All of it as one text, for where it cannot be printed. */
export function describeError(error: unknown): string {
  const { message, details, hint } = asFailure(error);
  return [message, ...details, hint].filter(Boolean).join('\n');
}
