import type { Ignore } from 'ignore';
import ignore from 'ignore';

/** A line of `.worktreeinclude`. */
export interface IncludeLine {
  number: number;
  written: string;
  /** The line as git would read it, and as its writer plainly meant it where that differs. */
  patterns: string[];
}

/** What keeps a line from matching, by what it looks like. */
const SLIPS: [RegExp, string][] = [
  [/\ufffd/, 'Save the file as UTF-8'],
  [/\s#/, 'A comment needs a line of its own'],
  [/^["'“‘]|[,;\s]/, 'Write one pattern on each line, without quotes'],
  [/^(\.\.|~|\$\w+|[A-Z]:|\/home|\/Users)[/\\]/, 'A pattern is a path inside the repository, from its top'],
  [/\*.*\/./, 'An ignored folder is searched only if a pattern starts with its path'],
];

export function readIncludeLines(text: string): IncludeLine[] {
  return text
    .split(/[\r\n]/)
    .map((line, index) => ({ number: index + 1, written: line.trim(), patterns: [line, asMeant(line)] }))
    .filter(({ written }) => written && !written.startsWith('#'));
}

/** Without stray blanks, with Windows' separators as slashes, and with `./` as the top of the repository. */
function asMeant(line: string): string {
  return line
    .replace(/^\s+|(?<![\\\s])\s+$/g, '')
    .replace(/\\(?![ #![\]])/g, '/')
    .replace(/^(!?)\.\//, '$1/');
}

export function matcherFor(patterns: string[], ignorecase = false): Ignore {
  return ignore({ ignorecase }).add(patterns);
}

/** Whether a line names something inside this folder, whose path ends in a slash. */
export function reachesInto({ patterns }: IncludeLine, folder: string): boolean {
  return patterns.some((pattern) => pattern.replace(/^\//, '').startsWith(folder));
}

/** Why a line has no effect on these ignored files; nothing if it has one. */
export function whyIdle(line: IncludeLine, included: string[], others: string[]): string | undefined {
  const { written } = line;
  const patterns = line.patterns.map((pattern) => pattern.replace(/^!/, ''));
  const whole = included.find((path) => path.endsWith('/') && reachesInto({ ...line, patterns }, path));
  if (written.startsWith('!'))
    return whole && `cannot leave anything out of ${whole}, which is copied whole. Include ${whole}* instead`;

  const paths = [...included, ...others];
  const firstMatch = (matcher: Ignore) => paths.find((path) => matcher.ignores(path));
  if (whole || firstMatch(matcherFor(patterns))) return undefined;
  const namesake = firstMatch(matcherFor(patterns, true));
  const cause = namesake
    ? `Its letter case differs from ${namesake}`
    : SLIPS.find(([looks]) => looks.test(written))?.[1];
  return `matches no ignored file${cause ? `. ${cause}` : ''}`;
}
