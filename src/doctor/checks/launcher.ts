import { chmodSync, existsSync } from 'node:fs';
import { realPath } from '../../host/files.ts';
import { shipped } from '../../host/installation.ts';
import { isExecutable } from '../../host/programs.ts';
import { capture } from '../../host/run.ts';
import { isRetired } from '../../setup/retired.ts';
import { ensureLauncher, launcherPath } from '../../store/launcher.ts';
import { statePath } from '../../store/paths.ts';
import { broken, complaintOf, type Finding, fine, note, type Repair } from '../finding.ts';
import { isInUse } from '../known.ts';
import { PATIENCE_MS } from '../probe.ts';

const repair: Repair = { did: 'wrote the launcher again', run: () => chmodSync(ensureLauncher(), 0o700) };

/** What `ad whereabouts` prints: the installation and the state folder that a call has reached. */
export function whereabouts(): string {
  return `${realPath(shipped())}\n${realPath(statePath())}\n`;
}

export async function checkLauncher(): Promise<Finding> {
  if (isRetired()) return note('switched off by "ad uninstall"', { mend: 'ad setup' });
  if (!isInUse()) return note('not written yet');
  if (!existsSync(launcherPath()))
    return broken(`${launcherPath()} is missing, so hooks and keys cannot reach ad`, { repair });
  if (!isExecutable(launcherPath())) return broken(`${launcherPath()} is not executable`, { repair });
  // tmux and git may call it with a PATH that has neither Node nor ad.
  const result = await capture('/bin/sh', [launcherPath(), 'whereabouts'], {
    env: { PATH: statePath('nowhere') },
    timeout: PATIENCE_MS,
  });
  if (result.stdout === whereabouts()) return fine(`reaches ${shipped()}`);
  if (result.code === 127) return broken(`${launcherPath()} names a Node or an ad that is gone`, { repair });
  const [installation, state] = result.stdout.split('\n');
  if (result.code === 0 && state)
    return broken(`${launcherPath()} reaches ${installation} with ${state}, not this ad`, { repair });
  return broken(`${launcherPath()} does not reach this ad: ${complaintOf(result)}`, { repair });
}
