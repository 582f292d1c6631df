import { Failure } from '../../errors.ts';
import { type Commit, commitsBetween, headsRef, resolveCommit } from '../../git/branches.ts';
import type { Task } from '../record.ts';
import { offItsBranch, requireCommitted, worktreeGone, worktreeStateOf } from '../worktree-state.ts';

/** The tip of the task's branch, provided that the worktree holds that and nothing else. */
export async function requireCleanTip(task: Task): Promise<string> {
  const { present, checkedOut, tip } = await worktreeStateOf(task);
  if (!present) throw worktreeGone(task);
  await requireCommitted(task);
  if (tip && checkedOut === task.branch) return tip;
  throw await offItsBranch(task, checkedOut);
}

/** The commits that the base has neither here nor on the remote. Either may be ahead of the other. */
export async function requireOwnCommits(task: Task, remote: string, tip: string): Promise<Commit[]> {
  const { directory, base, name } = task;
  let own: Commit[] | undefined;
  for (const ref of [headsRef(base), `${base}@{upstream}`, `refs/remotes/${remote}/${base}`]) {
    const start = await resolveCommit(directory, ref);
    if (!start) continue;
    const beyond = await commitsBetween(directory, start, tip);
    own = own?.filter(({ hash }) => beyond.some((commit) => commit.hash === hash)) ?? beyond;
  }
  if (!own)
    throw new Failure(`${base}, the base of ${name}, does not exist.`, {
      hint: `Fetch it: git fetch ${remote}`,
    });
  if (own.length > 0) return own;
  throw new Failure(`${name} has no commits that ${base} lacks.`, {
    hint: `Commit its work in ${directory}`,
  });
}
