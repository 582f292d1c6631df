import { readText } from '../host/files.ts';
import { launcherPath } from '../store/launcher.ts';
import { writeAtomically } from '../store/write.ts';

const RETIRED = '#!/bin/sh\n# Written by ad uninstall. To hooks, 127 means that ad is gone.\nexit 127\n';

/**
 * Cuts off the agents that still run with our hooks. With no launcher at all they would look for `ad` on PATH.
 * The next command that starts or installs something writes the real one again.
 */
export function retireLauncher(): void {
  writeAtomically(launcherPath(), RETIRED, { mode: 0o700 });
}

export function isRetired(): boolean {
  return readText(launcherPath()) === RETIRED;
}
