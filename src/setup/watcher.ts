import { rmSync } from 'node:fs';
import { forgetWiringChoice, wiredSockets } from '../board/servers.ts';
import { homeWord } from '../host/home.ts';
import { isRunning, signal, until } from '../host/processes.ts';
import { isWatcherRunning, runningWatcher, watcherPidFile } from '../sessions/inbox/lease.ts';
import { isStarting } from '../sessions/inbox/wake.ts';
import { launcherPath } from '../store/launcher.ts';
import type { Warn } from '../store/read.ts';
import type { Removal } from './changes.ts';
import { hasLauncher } from './copies.ts';
import { retireLauncher } from './retired.ts';

const PATIENCE_MS = 3000;

/** Ends the watcher, and all that would start it or wire a server again. */
export function watcherRemoval(warn: Warn): Removal {
  return {
    id: 'watcher',
    title: 'The watcher',
    path: launcherPath(),
    actions:
      hasLauncher() || isWatcherRunning()
        ? [`Stop it, and disable ${homeWord(launcherPath())} so that running agents do not start it again`]
        : [],
    async run() {
      retireLauncher();
      await stopWatcher();
      for (const socket of wiredSockets(warn)) forgetWiringChoice(socket);
    },
  };
}

async function stopWatcher(): Promise<void> {
  // One that a hook has just started has no lease yet.
  await until(() => !isStarting(), PATIENCE_MS);
  const pid = runningWatcher();
  if (pid && signal(pid, 'SIGTERM')) await until(() => !isRunning(pid), PATIENCE_MS);
  rmSync(watcherPidFile(), { force: true });
}
