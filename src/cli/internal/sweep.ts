import { sweep } from '../../watcher/sweep/sweep.ts';

/** `ad sweep`, which the watcher runs once a day. */
export function run(): Promise<void> {
  return sweep();
}
