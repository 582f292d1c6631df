import type { Project } from '../../config/load.ts';
import { Failure } from '../../errors.ts';
import { isProtected } from '../../gates/protected.ts';
import { headsRef, isAncestor } from '../../git/branches.ts';
import { gitOnRemote, type RemoteBranch, remoteTip, setUpstream } from '../../git/remotes.ts';
import { askGit } from '../../git/run.ts';
import { shellLine } from '../../text/shell.ts';
import type { Task } from '../record.ts';

/** Pushes exactly `tip`. It replaces only commits that the task's branch once had, as after a rebase. */
export async function pushTip(
  project: Project,
  task: Task,
  target: RemoteBranch,
  tip: string,
): Promise<void> {
  const { directory } = task;
  const ref = headsRef(target.branch);
  const theirs = await remoteTip(directory, target.remote, ref);
  const rewrites = theirs !== undefined && !(await isAncestor(directory, theirs, tip));
  if (rewrites && ((await isProtected(project, task.branch)) || !(await onceHeld(task, theirs)))) {
    throw new Failure(`${target.branch} on ${target.remote} has commits that ${task.name} lacks.`, {
      hint: `Take them in, in ${directory}: ${shellLine(['git', 'pull', '--rebase', target.remote, target.branch])}`,
    });
  }
  const lease = rewrites ? [`--force-with-lease=${ref}:${theirs}`] : [];
  await gitOnRemote(directory, 'push', target.remote, ['--quiet', ...lease], [`${tip}:${ref}`]);
  if (!(await askGit(directory, ['config', `branch.${task.branch}.merge`])))
    await setUpstream(directory, task.branch, target);
}

/** A lease on the remote-tracking ref would not do: any fetch renews it, whether or not the commits were seen. */
async function onceHeld({ directory, branch }: Task, commit: string): Promise<boolean> {
  const formerTips = (await askGit(directory, ['rev-list', '--walk-reflogs', headsRef(branch), '--'])) ?? '';
  const input = [
    commit,
    ...formerTips
      .split('\n')
      .filter(Boolean)
      .map((tip) => `^${tip}`),
    '',
  ].join('\n');
  return (await askGit(directory, ['rev-list', '-1', '--stdin'], { input })) === '';
}
