import { isRunning, signal, until } from '../host/processes.ts';
import { loadServers, paneOf, socketsOf } from './evidence.ts';
import { post } from './inbox.ts';
import { isAlive, type Session } from './record.ts';
import { wakeWatcher } from './wake.ts';

const GRACE_MS = 3000;

/** Records that the user asked for these sessions to end, so that their exit is not taken for a fault. */
export function announceStop(sessions: Session[]): void {
  for (const { session_id } of sessions) {
    post({ session: session_id, event: { type: 'ended', how: 'stop' } });
    post({ session: session_id, event: { type: 'seen' } });
  }
  if (sessions.length > 0) wakeWatcher();
}

/** Ends the agents' processes as closing their terminal would, and by force if they linger. */
export async function endProcesses(sessions: Session[]): Promise<void> {
  const servers = await loadServers(socketsOf(sessions));
  // Only a pane that still exists vouches that the id has not passed to some other program.
  const pids = sessions.flatMap(
    (session) => (isAlive(session) && paneOf(session, servers) && session.pid) || [],
  );
  for (const pid of pids) signal(pid, 'SIGHUP');
  if (await until(() => !pids.some(isRunning), GRACE_MS)) return;
  for (const pid of pids) signal(pid, 'SIGKILL');
}
