import { Failure } from '../../errors.ts';
import { commitsReplaced, headsRef, isAncestor, resolveCommit } from '../../git/branches.ts';
import { hasLanded } from '../../git/landed.ts';
import { fetchTip, type RemoteBranch } from '../../git/remotes.ts';
import { askGit } from '../../git/run.ts';
import type { Task } from '../record.ts';
import { baseTips, hasLandedOnAny } from '../worktree-state.ts';
import { placeToMerge } from './build.ts';
import { describeCommits } from './rewritten.ts';
import { upstreamOf } from './upstream.ts';

// Once a task's branch is on a remote, others may add to it or take from it.

/** A landing ends the task, and what others have done to its branch would go unnoticed. Without `fetches` it looks at the last fetch. */
export async function requireInStepWithRemote(task: Task, tip: string, fetches: boolean): Promise<void> {
  const { repository, branch, name, directory } = task;
  const cwd = repository.commonDir;
  const pushed = await upstreamOf({ repository, base: branch });
  if (pushed?.branch !== branch) return;
  const theirs = await (fetches
    ? fetchTip(repository.root, pushed.remote, headsRef(branch))
    : resolveCommit(cwd, `${branch}@{upstream}`));
  if (!theirs || theirs === tip) return;
  await requireNothingRetracted(task, pushed, theirs, tip);
  if ((await isAncestor(cwd, theirs, tip)) || (await mayReplace(task, theirs, tip))) return;
  if (await hasLandedOnAny(task, theirs, [tip, ...(await baseTips(task))])) return;
  throw new Failure(`${pushed.remote}/${branch} has commits that ${name} lacks:`, {
    code: 'diverged',
    details: await describeCommits(cwd, tip, theirs),
    hint: `To take them in, run in ${directory}: git pull --rebase\nTo land without them: git branch --unset-upstream`,
  });
}

/** Whether all that `theirs` has and `tip` lacks is the user's to drop. A pull that was undone has held others' commits too. */
export async function mayReplace(task: Task, theirs: string, tip: string): Promise<boolean> {
  if (theirs === task.merged_head) return true;
  if (!(await onceHeld(task, theirs))) return false;
  const cwd = placeToMerge(task);
  const own = /<(.*)>/.exec((await askGit(cwd, ['var', 'GIT_COMMITTER_IDENT'])) ?? '')?.[1];
  for (const { hash, author, committer, hasSuccessor } of await commitsReplaced(cwd, theirs, tip)) {
    // One that somebody else has amended would pass for the commit that they began with.
    const isAccountedFor =
      committer === own ? author === own || hasSuccessor : author === committer && hasSuccessor;
    if (!isAccountedFor && !(await hasLanded(cwd, hash, tip))) return false;
  }
  return true;
}

/** What somebody has forced off the remote's branch, which is now at `theirs`, must not come back. What was taken off before the user's last push is settled. */
export async function requireNothingRetracted(
  task: Task,
  { remote, branch }: RemoteBranch,
  theirs: string,
  tip: string,
): Promise<void> {
  const [{ name, directory }, cwd] = [task, placeToMerge(task)];
  const args = [
    'log',
    '--walk-reflogs',
    '--no-show-signature',
    '--format=%H %gs',
    `refs/remotes/${remote}/${branch}`,
    '--',
  ];
  for (const entry of (await askGit(cwd, args))?.split('\n').filter(Boolean) ?? []) {
    const [seen = ''] = entry.split(' ');
    if (!(await hasLanded(cwd, seen, theirs)) && (await hasLanded(cwd, seen, tip)))
      throw new Failure(`${name} has commits that have been taken off ${remote}/${branch}:`, {
        code: 'base_rewritten',
        details: await describeCommits(cwd, theirs, seen),
        hint: `To leave them out, drop them in ${directory}: git rebase -i ${theirs.slice(0, 12)}\nTo publish them again, push ${branch} yourself.`,
      });
    if (entry.endsWith(' update by push')) return;
  }
}

/** A lease on the remote-tracking ref would not do: any fetch renews it, whether or not the commits were seen. */
export async function onceHeld({ repository, branch }: Task, commit: string): Promise<boolean> {
  const cwd = repository.commonDir;
  const formerTips = (await askGit(cwd, ['rev-list', '--walk-reflogs', headsRef(branch), '--'])) ?? '';
  const input = [
    commit,
    ...formerTips
      .split('\n')
      .filter(Boolean)
      .map((tip) => `^${tip}`),
    '',
  ].join('\n');
  return (await askGit(cwd, ['rev-list', '-1', '--stdin'], { input })) === '';
}
