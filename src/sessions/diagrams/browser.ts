import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { caller } from '../../host/caller.ts';
import { removeOlderThan } from '../../host/files.ts';
import { shipped } from '../../host/installation.ts';
import { findProgram } from '../../host/programs.ts';
import { digest } from '../../store/digest.ts';
import { ensureStateFolder } from '../../store/paths.ts';
import { writeAtomically } from '../../store/write.ts';
import { DAY_MS } from '../../text/age.ts';
import type { Diagram } from './collect.ts';
import { pageOf } from './page.ts';

/** Returns the page's path. Old pages go, since each holds a copy of Mermaid. */
export function writePage(session: string, name: string, diagrams: Diagram[]): string {
  const folder = ensureStateFolder('diagrams');
  removeOlderThan(folder, DAY_MS);
  const path = join(folder, `${digest(session)}.html`);
  writeAtomically(path, pageOf(name, diagrams, readFileSync(shipped('dist', 'mermaid.min.js'), 'utf8')));
  return path;
}

/** Starts a browser without waiting for it. False when there is none. */
export function openInBrowser(path: string): boolean {
  // On Linux, `open` may be a program that switches consoles.
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  for (const choice of [...(caller().env.BROWSER ?? '').split(delimiter), opener].filter(Boolean)) {
    const [name = '', ...words] = findProgram(choice) ? [choice] : choice.trim().split(/\s+/);
    const program = findProgram(name);
    if (!program) continue;
    const args = choice.includes('%s')
      ? words.map((word) => word.replace('%s', () => path))
      : [...words, path];
    spawn(program, args, { env: caller().env, detached: true, stdio: 'ignore' }).unref();
    return true;
  }
  return false;
}
