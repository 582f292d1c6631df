import { isAbsolute, resolve } from 'node:path';
import { isKnown } from './call.ts';

/** Where a path leads from a directory, if both are known well enough to say. */
export function pathFrom(directory: string | undefined, path: string | undefined): string | undefined {
  if (!isKnown(path)) return undefined;
  return isAbsolute(path) ? resolve(path) : directory && resolve(directory, path);
}
