import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { ifPresent, isWithin, realPath } from '../host/files.ts';
import { configHome, homeWord } from '../host/home.ts';
import { findProgram } from '../host/programs.ts';
import { LAUNCHER } from '../store/launcher.ts';
import { asCommandWord, asFormat } from '../tmux/escape.ts';
import { configFilesOf } from '../tmux/server.ts';
import type { Change, Subject } from './change.ts';
import { hasLauncher } from './copies.ts';
import { lineChange } from './line.ts';
import type { Part } from './part.ts';

/** tmux reads each of these that exists, in this order. */
function usualPlaces(): string[] {
  const inHome = (path: string) => join(homedir(), path);
  return [...new Set([inHome('.tmux.conf'), configHome('tmux/tmux.conf'), inHome('.config/tmux/tmux.conf')])];
}

/** The file that is read last, so that no theme comes after our line. */
async function place(): Promise<string | undefined> {
  const usual = usualPlaces();
  const read = findProgram('tmux') ? await configFilesOf(undefined) : [];
  const namedByFlag = read.filter(
    (file) => isWithin(realPath(file), realPath(homedir())) && !usual.map(realPath).includes(realPath(file)),
  );
  return [...usual, ...namedByFlag].findLast((file) => ifPresent(() => statSync(file))?.isFile()) ?? usual[0];
}

function at(subject: Subject): Change {
  const script = `${homeWord(LAUNCHER)} tmux >/dev/null 2>&1 || true`;
  return lineChange(subject, {
    // In the background, so that tmux starts no slower.
    command: `run-shell -b ${asCommandWord(asFormat(script))}`,
    follows: /status-right|^\s*(run|source)\b/,
    earlier: 'run-shell "ad tmux >/dev/null 2>&1"',
    isBacked: hasLauncher(),
  });
}

export const tmuxConfig: Part = {
  id: 'tmux-config',
  title: 'The segment and keys in every new tmux server',
  place,
  usualPlaces,
  at,
};
