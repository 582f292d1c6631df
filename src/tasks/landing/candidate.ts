import type { Strategy } from '../../config/schema.ts';
import { Failure } from '../../errors.ts';
import { commitsBetween, headsRef, resolveCommit } from '../../git/branches.ts';
import { hasLanded } from '../../git/landed.ts';
import type { Session } from '../../sessions/record.ts';
import { busySession } from '../busy.ts';
import type { Task } from '../record.ts';
import { offItsBranch, requireCommitted, worktreeStateOf } from '../worktree-state.ts';
import type { Candidate } from './build.ts';

export async function requireBaseCommit({ repository, base, name }: Task): Promise<string> {
  const commit = await resolveCommit(repository.commonDir, headsRef(base));
  if (commit) return commit;
  throw new Failure(`${base}, the base of ${name}, no longer exists.`, {
    hint: `Make it again: git branch ${base} <commit>`,
  });
}

/** Refuses a task that is not finished, and otherwise says what would land. */
export async function requireCandidate(
  task: Task,
  sessions: Session[],
  strategy: Strategy,
): Promise<Candidate> {
  const { name, branch, base, repository } = task;
  const busy = busySession(task, sessions);
  if (busy) {
    throw new Failure(
      `The agent of ${name} is busy: ${busy.state}${busy.reason ? `, ${busy.reason}` : ''}.`,
      {
        code: 'busy',
        hint: `Let it finish, or look in with: ad open ${name}`,
      },
    );
  }
  const { present, checkedOut, head, tip } = await worktreeStateOf(task);
  if (present) await requireCommitted(task);
  if (!tip || (present && head !== tip)) throw offItsBranch(task, checkedOut);
  const baseCommit = await requireBaseCommit(task);
  const commits = await commitsBetween(repository.commonDir, baseCommit, tip);
  if (commits.length === 0 || (await hasLanded(repository.commonDir, tip, baseCommit))) {
    throw new Failure(`${name} has nothing to land: ${base} has all that ${branch} has.`, {
      code: 'nothing_to_land',
      hint: `Remove it with: ad rm ${name}`,
    });
  }
  return { task, tip, commits, strategy };
}
