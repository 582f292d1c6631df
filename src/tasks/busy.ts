import { Failure } from '../errors.ts';
import { loadSessions } from '../sessions/current.ts';
import { isBusy, type Session } from '../sessions/record.ts';
import { isCurrentPane } from '../tmux/here.ts';
import { loadTasks, type Task } from './record.ts';

/** Every session, on a fresh look at the evidence, for a caller that is about to take a worktree away. */
export function sessionsNow(): Promise<Session[]> {
  const quiet = () => {};
  return loadSessions(loadTasks(quiet), quiet, { inspect: true });
}

/** A session of the task that is in the middle of something, other than the one asking. */
export function busySession(task: Task, sessions: Session[]): Session | undefined {
  return sessions.find(
    (session) =>
      session.task_id === task.id &&
      isBusy(session) &&
      !isCurrentPane(session.tmux_server, session.tmux_pane_id),
  );
}

export function requireIdle(task: Task, sessions: Session[]): void {
  const busy = busySession(task, sessions);
  if (!busy) return;
  const doing = [busy.state, busy.reason].filter(Boolean).join(', ');
  throw new Failure(`The agent of ${task.name} is busy: ${doing.replace(/[^.?!]$/, '$&.')}`, {
    code: 'busy',
    hint: `Let it finish, or look in with: ad open ${task.name}`,
  });
}
