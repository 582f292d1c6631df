import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { shellWord } from '../text/shell.ts';
import { isWithin } from './files.ts';

export function configHome(...path: string[]): string {
  return resolve(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), ...path);
}

/** A path as a word for a shell. One in the home folder starts with `~`, and so holds on another machine too. */
export function homeWord(path: string): string {
  return isWithin(path, homedir()) ? `~/${shellWord(relative(homedir(), path))}` : shellWord(path);
}
