import { join, relative, resolve } from 'node:path';
import { shellWord } from '../text/shell.ts';
import { caller, homeFolder } from './caller.ts';
import { isWithin } from './files.ts';

export function configHome(...path: string[]): string {
  return resolve(caller().env.XDG_CONFIG_HOME || join(homeFolder(), '.config'), ...path);
}

/** A path as a word for a shell. One in the home folder starts with `~`, and so holds on another machine too. */
export function homeWord(path: string): string {
  return isWithin(path, homeFolder()) ? `~/${shellWord(relative(homeFolder(), path))}` : shellWord(path);
}
