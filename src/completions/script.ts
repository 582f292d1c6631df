import { readFileSync } from 'node:fs';
import { shipped } from '../host/installation.ts';

export const SHELLS = ['bash', 'zsh', 'fish'] as const;
export type Shell = (typeof SHELLS)[number];

/** The script knows no command or flag. It asks `ad` at each Tab, so a saved copy never goes stale. */
export function completionScript(shell: Shell): string {
  return readFileSync(shipped('shell', `completions.${shell}`), 'utf8');
}
