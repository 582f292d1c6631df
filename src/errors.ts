interface Details {
  /** What to try next. */
  hint?: string;
  /** Lines of evidence, such as the files at stake. */
  details?: string[];
  cause?: unknown;
}

/** Something went wrong or was refused, for a reason the user can act on. */
export class Failure extends Error {
  readonly exitCode: number = 1;
  readonly hint: string | undefined;
  readonly details: string[];

  constructor(message: string, { hint, details = [], cause }: Details = {}) {
    super(message, { cause });
    this.hint = hint;
    this.details = details;
  }
}

/** The command line itself is wrong. */
export class Misuse extends Failure {
  override readonly exitCode = 2;
}

/** The user backed out. */
export class Cancelled extends Failure {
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
  const details = [messageOf(error)];
  if (hasCode(error, 'ENOSPC', 'EDQUOT'))
    return new Failure('The disk is full.', { details, hint: 'Free some space, then try again.' });
  if (hasCode(error, 'EROFS', 'EACCES')) {
    const hint = 'Mend that, then try again. To check the state folder, run: ad doctor';
    return new Failure('A file or folder that ad needs is read-only, or not yours.', { details, hint });
  }
  return new Failure(messageOf(error), { hint: 'For details, set AD_DEBUG=1.' });
}
