import type { Strategy } from '../../config/schema.ts';
import { Failure } from '../../errors.ts';
import { headsRef, resolveCommit } from '../../git/branches.ts';
import { hasLanded } from '../../git/landed.ts';
import { commitsBetween } from '../../git/reads.ts';
import { isBusy, type Session } from '../../sessions/record.ts';
import { isCurrentPane } from '../../tmux/here.ts';
import type { Task } from '../record.ts';
import { standingOf, uncommittedWork } from '../stakes.ts';
import type { Candidate } from './build.ts';

export async function requireBaseCommit({ repository, base, name }: Task): Promise<string> {
  const commit = await resolveCommit(repository.commonDir, headsRef(base));
  if (commit) return commit;
  throw new Failure(`${base}, the base of ${name}, no longer exists.`, {
    hint: `Make it again: git branch ${base} <commit>`,
  });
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

/** Refuses a task that is not finished, and otherwise says what would land. */
export async function requireCandidate(
  task: Task,
  sessions: Session[],
  strategy: Strategy,
): Promise<Candidate> {
  const { name, branch, base, directory, repository } = task;
  const busy = busySession(task, sessions);
  if (busy) {
    throw new Failure(
      `The agent of ${name} is busy: ${busy.state}${busy.reason ? `, ${busy.reason}` : ''}.`,
      {
        hint: `Let it finish, or look in with: ad open ${name}`,
      },
    );
  }
  const { present, checkedOut, head, tip } = await standingOf(task);
  const details = present ? await uncommittedWork(directory) : [];
  if (details.length > 0) {
    throw new Failure(`${name} has uncommitted work:`, {
      details,
      hint: `Commit or discard it in ${directory}`,
    });
  }
  if (!tip || (present && head !== tip)) {
    throw new Failure(`The worktree of ${name} is on ${checkedOut ?? 'no branch'}, not on ${branch}.`, {
      hint: `To land what is there, run in ${directory}: git switch -C ${branch}`,
    });
  }
  const baseCommit = await requireBaseCommit(task);
  const commits = await commitsBetween(repository.commonDir, baseCommit, tip);
  if (commits.length === 0 || (await hasLanded(repository.commonDir, tip, baseCommit))) {
    throw new Failure(`${name} has nothing to land: ${base} has all that ${branch} has.`, {
      hint: `Remove it with: ad rm ${name}`,
    });
  }
  return { task, tip, commits, strategy };
}
