import { stopIfCancelled, uninterrupted } from '../../host/caller.ts';
import { childrenOf, isRunning, signal, until } from '../../host/processes.ts';
import type { Warn } from '../../store/read.ts';
import { capturePane } from '../../tmux/panes.ts';
import { adapterOf } from '../adapter-of.ts';
import { post } from '../inbox/inbox.ts';
import { wakeWatcher } from '../inbox/wake.ts';
import { loadServers, paneOf, type Servers, socketsOf } from '../panes.ts';
import { isAlive, type Session, wasLeftFor } from '../record.ts';

const GRACE_MS = 3000;

/** Records that the user asked for these sessions to end, so that their exit is not taken for a fault. */
export function announceStop(sessions: Session[]): void {
  for (const { session_id } of sessions) {
    post({ session: session_id, event: { type: 'ended', how: 'stop' } });
    post({ session: session_id, event: { type: 'seen' } });
  }
  if (sessions.length > 0) wakeWatcher();
}

/** Ends the agents' processes as closing their terminal would, and by force if they linger. Drafts go to `note`. */
export function stopSessions(sessions: Session[], note: Warn): Promise<void> {
  stopIfCancelled();
  return uninterrupted(async () => {
    const live = sessions.filter(isAlive);
    const servers = await loadServers(socketsOf(live));
    for (const session of live) await tellDraft(session, servers, note);
    const targets = (await Promise.all(live.map((session) => processesOf(session, servers)))).flat();
    const haveEnded = () => !targets.some((target) => isRunning(Math.abs(target)));
    // As late as can be: a command that is killed after this leaves an agent that is shown as ended.
    announceStop(sessions);
    for (const name of ['SIGHUP', 'SIGKILL'] as const) {
      for (const target of targets) signal(target, name);
      if (await until(haveEnded, GRACE_MS)) return;
    }
  });
}

/** Nothing else would be left of it. */
async function tellDraft(session: Session, servers: Servers, note: Warn): Promise<void> {
  const draft = await draftOf(session, servers);
  if (draft) note(`This was in the agent's input box, and not sent:\n  ${draft}`);
}

/** An input box that is out of sight may hold one too, and Codex keeps back what is queued there. */
export async function mayHaveDraft(sessions: Session[]): Promise<boolean> {
  const live = sessions.filter(isAlive);
  if (live.some((front) => sessions.some((each) => wasLeftFor(each, front)))) return true;
  const servers = await loadServers(socketsOf(live));
  const drafts = await Promise.all(live.map((session) => draftOf(session, servers)));
  return drafts.some((draft) => draft !== '');
}

async function draftOf(session: Session, servers: Servers): Promise<string | undefined> {
  const [read, pane] = [adapterOf(session)?.observe?.draft, paneOf(session, servers)];
  const screen = read && pane && (await capturePane(session.tmux_server?.socket, pane.id, { colour: true }));
  return screen?.trim() ? read?.(screen)?.trim() : '';
}

/** Process ids, with a negative one for a whole group. */
async function processesOf(session: Session, servers: Servers): Promise<number[]> {
  const pane = paneOf(session, servers);
  // What we launch is the one child of the pane's script, in a group of its own.
  if (pane && session.launch_id) return (await childrenOf(pane.pid)).map((pid) => -pid);
  // Without its pane, nothing vouches that the id has not passed to some other program.
  return session.pid && (pane || !session.tmux_server) ? [session.pid] : [];
}
