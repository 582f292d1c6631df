import { loadBoard } from '../../board/load.ts';
import { markSeen } from '../../sessions/inbox/seen.ts';
import { currentServer } from '../../tmux/here.ts';

/** `ad seen <pane>`, called by tmux when the user turns to a pane that is unread. */
export async function run([pane]: string[]): Promise<void> {
  const { sessions } = await loadBoard(() => {});
  for (const session of sessions) {
    if (session.tmux_pane_id === pane && session.tmux_server?.pid === currentServer()?.pid) markSeen(session);
  }
}
