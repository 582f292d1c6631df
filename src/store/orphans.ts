import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { hasEnded } from '../host/processes.ts';
import { statePath } from './paths.ts';
import { recordFiles } from './read.ts';

export function journalPath(operation: string, id: string): string {
  return statePath('journal', `${process.pid}-${operation}-${id}.json`);
}

/** Journal entries whose command was killed before it could finish, oldest first. */
export function orphanedEntries(): string[] {
  const writtenAt = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
  // After a restart of the machine, the id may be some other program's.
  const bootedAt = () => Date.now() - process.getBuiltinModule('node:os').uptime() * 1000;
  return recordFiles(statePath('journal'))
    .filter((path) => hasEnded(Number.parseInt(basename(path), 10)) || writtenAt(path) < bootedAt())
    .sort((a, b) => writtenAt(a) - writtenAt(b));
}
