import { renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ensureStateFolder, statePath } from '../store/paths.ts';
import type { Repair } from './finding.ts';

/** What is in the way is moved and never deleted, since someone may yet mend it by hand. */
export function settingAside(path: string): Repair {
  const name = `${basename(dirname(path))}-${Date.now()}-${basename(path)}`;
  return {
    did: `moved ${path} into ${statePath('damaged')}`,
    run: () => renameSync(path, join(ensureStateFolder('damaged'), name)),
  };
}
