import { currentBranch } from '../git/branches.ts';
import type { Sessions } from '../sessions/fold.ts';
import type { Delivery } from '../sessions/inbox/inbox.ts';
import { paneOf, type Servers, serverOf } from '../sessions/panes.ts';
import { isAlive, type Session } from '../sessions/record.ts';
import { pinningOf } from '../tasks/pull-requests/known.ts';
import type { Task } from '../tasks/record.ts';

// What no hook tells of a session, and tmux, git or its task knows.

const askedForBranch = new Set<string>();

/** git is asked once for each session. */
export async function learnBranches(sessions: Session[]): Promise<Delivery[]> {
  const deliveries: Delivery[] = [];
  for (const { session_id: session, branch, directory, source } of sessions) {
    if (branch || !directory || source === 'file' || askedForBranch.has(session)) continue;
    askedForBranch.add(session);
    const facts = { branch: await currentBranch(directory).catch(() => undefined) };
    deliveries.push({ session, event: { type: 'noted' }, facts, source: 'ad', at: Date.now() });
  }
  return deliveries;
}

/** Passes each task's pull request on to its sessions. */
export function learnPins(sessions: Session[], tasks: Task[]): Delivery[] {
  const pullRequests = new Map(tasks.map((task) => [task.id, task.pull_request]));
  return sessions.flatMap((session) => {
    const { pinned_state: pin, pr_url: url } = pinningOf(session, pullRequests.get(session.task_id ?? ''));
    if (pin === session.pinned_state && url === session.pr_url) return [];
    const event = { type: 'pinned', pin, url: url ?? undefined } as const;
    return { session: session.session_id, event, source: 'ad', at: Date.now() };
  });
}

/** A session on a host is seen in the window here that shows it. */
export function learnSeen(sessions: Session[], servers: Servers): Delivery[] {
  return sessions
    .filter((session) => session.on_host && session.unread && paneOf(session, servers)?.watched)
    .map(({ session_id }) => ({
      session: session_id,
      event: { type: 'seen' },
      source: 'pane',
      at: Date.now(),
    }));
}

export function locatePanes(sessions: Sessions, servers: Servers): void {
  for (const session of [...sessions.values()].filter(isAlive)) {
    const [server, pane] = [serverOf(session, servers), paneOf(session, servers)];
    if (!server || !pane || !session.tmux_server || session.target === pane.target) continue;
    const tmux_server = { ...session.tmux_server, start_time: server.startTime };
    sessions.set(session.session_id, { ...session, tmux_server, target: pane.target });
  }
}
