import { randomUUID } from 'node:crypto';
import { FALLBACK } from '../agents/registry.ts';
import { Failure } from '../errors.ts';
import { currentDirectory } from '../host/caller.ts';
import { isWithin, realPath } from '../host/files.ts';
import { currentPane, currentServer } from '../tmux/here.ts';
import { type Origin, post } from './inbox/inbox.ts';
import { isInView, type Session } from './record.ts';

/** As much of a task as a claim needs. */
export interface ClaimableTask {
  id: string;
  name: string;
  branch: string;
  directory: string;
}

/** The live session that holds the pane which an event came from. */
export function holderOf(sessions: Iterable<Session>, { server, pane }: Origin): Session | undefined {
  if (!server || !pane) return undefined;
  for (const session of sessions) {
    const sameServer =
      session.tmux_server?.socket === server.socket && session.tmux_server.pid === server.pid;
    if (isInView(session) && sameServer && session.tmux_pane_id === pane) return session;
  }
  return undefined;
}

export function inPane({ server, pane, launch }: Origin): Partial<Session> {
  return {
    tmux_server: server && pane ? { ...server, start_time: null } : null,
    tmux_pane_id: pane ?? null,
    target: null,
    launch_id: launch ?? null,
  };
}

/** The task that the environment names, else the innermost one whose worktree holds the directory. */
export function taskToJoin(
  tasks: ClaimableTask[],
  origin: Origin,
  directory: string | undefined,
): ClaimableTask | undefined {
  // A pane keeps the name that its task had when it was opened.
  const named = tasks.filter((each) =>
    origin.task && origin.worktree ? each.directory === origin.worktree : each.name === origin.task,
  );
  if (named.length === 1) return named[0];
  const real = directory && realPath(directory);
  return tasks
    .filter((each) => real && isWithin(real, each.directory))
    .sort((a, b) => b.directory.length - a.directory.length)[0];
}

export function sessionOfOwnPane(sessions: Session[]): Session | undefined {
  const [server, pane] = [currentServer(), currentPane()];
  if (pane) return holderOf(sessions, { server, pane });
  throw new Failure('This is not a tmux pane, so there is no session to speak for.', {
    hint: 'Run it inside tmux.',
  });
}

/** Gives the calling pane a session, as a shell's, and returns its id. */
export function enrolOwnPane(): string {
  const session = randomUUID();
  const facts = { agent: FALLBACK.name, directory: currentDirectory(), quiet: true };
  post({ session, event: { type: 'launched', withPrompt: false }, facts }, { fromOwnPane: true });
  return session;
}
