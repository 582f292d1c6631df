import { readText } from '../host/files.ts';
import { shipped } from '../host/installation.ts';
import { ensureStateFolder, statePath } from './paths.ts';
import { fillScript } from './template.ts';
import { writeAtomically } from './write.ts';

export const launcherPath = (): string => statePath('bin', 'ad');

/**
 * Writes the script through which hooks and key bindings reach `ad`, and returns its path.
 * The path never changes, so they need no PATH and outlive an upgrade.
 */
export function ensureLauncher(): string {
  const values = { STATE: statePath(), NODE: process.execPath, ENTRY: shipped('bin', 'ad.cjs') };
  const script = fillScript('launcher.sh', values);
  if (readText(launcherPath()) !== script) writeAtomically(launcherPath(), script, { mode: 0o700 });
  ensureStateFolder('inbox');
  return launcherPath();
}
