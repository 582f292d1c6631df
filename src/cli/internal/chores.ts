import { loadBoard } from '../../board/load.ts';
import { markSeen } from '../../sessions/inbox/seen.ts';
import { currentServer } from '../../tmux/here.ts';

/** `ad budget "<session id>…" <tmux socket>…`, which the watcher runs after those sessions' turns. */
export async function budget([ids = '', ...sockets]: string[]): Promise<void> {
  await (await import('../../watcher/budget/announce.ts')).announceOverruns(ids.split(' '), sockets);
}

/** `ad sweep`, which the watcher runs once a day. */
export async function sweep(): Promise<void> {
  await (await import('../../watcher/sweep.ts')).sweep();
}

/** `ad whereabouts`, which `ad doctor` calls through the launcher. */
export async function whereabouts(): Promise<void> {
  process.stdout.write((await import('../../doctor/checks/installation.ts')).whereabouts());
}

/** `ad seen <pane>`, called by tmux when the user turns to a pane that is unread. */
export async function seen([pane]: string[]): Promise<void> {
  const { sessions } = await loadBoard(() => {});
  for (const session of sessions) {
    if (session.tmux_pane_id === pane && session.tmux_server?.pid === currentServer()?.pid) markSeen(session);
  }
}
