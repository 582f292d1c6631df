import { readFileSync } from 'node:fs';
import { shipped } from '../host/installation.ts';
import { shellWord } from '../text/shell.ts';

/** A script from `shell/`, with each `@NAME@` replaced by a quoted value. */
export function fillScript(name: string, values: Record<string, string>): string {
  const template = readFileSync(shipped('shell', name), 'utf8');
  return template.replace(/@([A-Z]+)@/g, (_, key: string) => shellWord(values[key] ?? ''));
}
