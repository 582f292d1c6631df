import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { caller, currentDirectory } from './caller.ts';

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The absolute path that a shell would run for this name. */
export function findProgram(name: string): string | undefined {
  const folders = name.includes('/') ? ['.'] : (caller().env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(currentDirectory(), folder, name)).find(isExecutable);
}

export function userShell(): string {
  return findProgram(caller().env.SHELL || 'sh') ?? '/bin/sh';
}
