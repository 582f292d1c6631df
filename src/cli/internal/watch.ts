import { until } from '../../host/processes.ts';
import { isWatcherRunning, wakeWatcher } from '../../sessions/wake.ts';

const START_MS = 3000;

/** `ad watch` is the watcher. With `--detach` it starts one that outlives the caller's pane. */
export async function run(args: string[]): Promise<void> {
  if (args[0] === '--detach') {
    const { ensureLauncher } = await import('../../store/launcher.ts');
    ensureLauncher();
    wakeWatcher();
    // Hooks start no other while this process lives.
    await until(isWatcherRunning, START_MS);
  } else {
    await (await import('../../watcher/watch.ts')).watch();
  }
}
