import { asFailure, type Failure } from '../errors.ts';
import { coloursFor } from '../text/colours.ts';
import { plain } from '../text/plain.ts';

const colours = coloursFor(process.stderr);
const warned = new Set<string>();

/** A result. Everything else goes to stderr. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function note(message: string): void {
  process.stderr.write(`${plain(message)}\n`);
}

/** Says each thing once, however often a command comes across it. */
export function warn(message: string): void {
  if (!warned.has(message)) process.stderr.write(`${colours.yellow('warning:')} ${plain(message)}\n`);
  warned.add(message);
}

/** With `--json` the result as it is; otherwise whatever `describe` makes of it. */
export function printResult<T>(
  { json }: { json?: boolean },
  result: T,
  describe: (result: T) => string | string[],
): void {
  if (json) printJson(result);
  else for (const line of [describe(result)].flat()) print(line);
}

let lastFailure: Failure | undefined;

/** For `--json`, as the last line on stderr. */
export function printLastFailure(): void {
  if (!lastFailure) return;
  const { code, message, fault, details, hint = null } = lastFailure;
  process.stderr.write(`${JSON.stringify({ error: { code, message, fault, details, hint } })}\n`);
}

/** The one place where errors are printed. Returns the exit code. */
export function report(error: unknown): number {
  const failure = asFailure(error);
  lastFailure = failure;
  const lines = [
    `${colours.red('ad:')} ${plain(failure.message)}`,
    ...failure.details.map((detail) => `  ${plain(detail)}`),
    ...(failure.hint ? [plain(failure.hint)] : []),
    ...(process.env.AD_DEBUG === '1' && error instanceof Error ? [error.stack] : []),
  ];
  process.stderr.write(`${lines.join('\n')}\n`);
  return failure.exitCode;
}
