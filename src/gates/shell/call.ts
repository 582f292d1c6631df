import { isAbsolute, resolve } from 'node:path';

/** Stands in a word for whatever cannot be known without running something. No real argument can hold it. */
export const UNKNOWN = '\0';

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
