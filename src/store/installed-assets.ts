import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, readText } from '../host/files.ts';
import { shipped } from '../host/installation.ts';
import { statePath } from './paths.ts';
import { writeAtomically } from './write.ts';

/** Together these are also a plugin marketplace. */
export const SHARED = [
  ...['shell', '.claude-plugin', '.agents'],
  ...['claude-code', 'codex', 'gemini', 'opencode', 'pi'].map((plugin) => `adapters/${plugin}`),
];

/**
 * The state folder's copy of a script or plugin that ships with `ad`. Panes and agents are given these,
 * because they outlive the installation, which moves with a switch of Node version.
 */
export function assetPath(...path: string[]): string {
  return statePath('share', ...path);
}

/** Makes the copies those of this installation. Each file changes in one step, since agents are using them. */
export function refreshAssets(): void {
  for (const folder of SHARED) mirror(shipped(folder), assetPath(folder));
}

function mirror(from: string, to: string): void {
  const entries = readdirSync(from, { withFileTypes: true });
  for (const entry of entries) {
    const [source, copy] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) mirror(source, copy);
    else mirrorFile(source, copy);
  }
  // A name that extends one of ours is that file being written, by another command.
  const isOutdated = (name: string) =>
    !entries.some((entry) => name === entry.name || name.startsWith(`${entry.name}.`));
  for (const name of namesIn(to).filter(isOutdated)) rmSync(join(to, name), { recursive: true, force: true });
}

function mirrorFile(source: string, copy: string): void {
  const text = readFileSync(source, 'utf8');
  if (readText(copy) !== text)
    writeAtomically(copy, text, { mode: statSync(source).mode & 0o700, fsync: false });
}
