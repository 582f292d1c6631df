import { accessSync, constants, existsSync, lstatSync, statSync } from 'node:fs';
import { Failure } from '../errors.ts';
import { ifPresent } from './files.ts';

/** A file that is not there yet may be made. A read-only one is respected, even by root. */
export function requireWritable(path: string, hint: string): void {
  if (!ifPresent(() => lstatSync(path))) return;
  if (!existsSync(path)) throw new Failure(`${path} is a link to nothing.`, { hint });
  if (!isWritable(path)) throw new Failure(`${path} is read-only.`, { hint });
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return (statSync(path).mode & 0o222) !== 0;
  } catch {
    return false;
  }
}
