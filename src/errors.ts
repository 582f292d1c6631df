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
