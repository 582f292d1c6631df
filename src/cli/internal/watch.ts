import { rmSync } from 'node:fs';
import { until } from '../../host/processes.ts';
import { isWatcherCurrent } from '../../sessions/inbox/lease.ts';
import { startingFile, startWatcher } from '../../sessions/inbox/wake.ts';
import { isRetired } from '../../setup/retired.ts';
import { ensureLauncher } from '../../store/launcher.ts';

const START_MS = 3000;

/** `ad watch` is the watcher. With `--detach` it starts one that outlives the caller's pane, and fails if that does. */
export async function watch(args: string[]): Promise<void> {
  // After `ad uninstall` none starts, and nobody should think that one is on its way.
  if (isRetired()) return rmSync(startingFile(), { force: true });
  if (args[0] !== '--detach') return (await import('../../watcher/watch.ts')).watch();
  ensureLauncher();
  if (isWatcherCurrent()) return;
  const watcher = startWatcher();
  // Hooks start no other while this process lives.
  await until(() => isWatcherCurrent() || watcher.exitCode !== null || watcher.signalCode !== null, START_MS);
  process.exitCode = watcher.exitCode ?? 0;
}
