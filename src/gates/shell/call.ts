import { isAbsolute, resolve } from 'node:path';

/** Stands in a word for whatever cannot be known without running something. No real argument can hold it. */
export const UNKNOWN = '\0';

/** Unknown text of which the source says this much. `git checkout` harms with files, and not with a branch. */
export const SOME_FILES = `${UNKNOWN}\x02`;
export const SOME_REFS = `${UNKNOWN}\x03`;
export const CURRENT_BRANCH = `${UNKNOWN}\x04`;

const ANY_UNKNOWN = new RegExp([SOME_FILES, SOME_REFS, CURRENT_BRANCH, UNKNOWN].join('|'), 'g');

export function replaceUnknown(text: string, replacement: string): string {
  return text.replace(ANY_UNKNOWN, replacement);
}

/** What a program gets that takes its input item by item. A list from nowhere known is taken for files. */
export function itemsOf(input: string | undefined): string[] {
  const items = (input ?? UNKNOWN).split(/\s+/).filter(Boolean);
  return items.map((item) => (item === UNKNOWN ? SOME_FILES : item));
}

export function isKnown(text: string | undefined): text is string {
  return text !== undefined && !text.includes(UNKNOWN);
}

/** One program that a shell command would run. */
export interface Call {
  /** Its name, without a path. */
  program: string;
  args: string[];
  /** Nothing where that cannot be known. */
  directory: string | undefined;
  /** The variables that the command itself has set for it. */
  env: ReadonlyMap<string, string>;
  stdin: string | undefined;
  /** What the command has written to files so far, by absolute path. */
  written: ReadonlyMap<string, string>;
}

/** What a shell carries from one command to the next. A subshell gets a copy. */
export interface Scope {
  directory: string | undefined;
  /** For `popd`. */
  stack: (string | undefined)[];
  variables: Map<string, string>;
  positional: string[];
}

export function fork(scope: Scope): Scope {
  return { ...scope, stack: [...scope.stack], variables: new Map(scope.variables) };
}

/** Where a path leads from a directory, if both are known well enough to say. */
export function pathFrom(directory: string | undefined, path: string | undefined): string | undefined {
  if (!isKnown(path)) return undefined;
  return isAbsolute(path) ? resolve(path) : directory && resolve(directory, path);
}
