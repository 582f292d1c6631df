import { announceOverruns } from '../../watcher/budget/announce.ts';

/** `ad budget "<session id>…" <tmux socket>…`, which the watcher runs after those sessions' turns. */
export function run([ids = '', ...sockets]: string[]): Promise<void> {
  return announceOverruns(ids.split(' '), sockets);
}
