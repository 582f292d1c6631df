import { Failure, messageOf } from '../../errors.ts';
import { headsRef, isAncestor, resolveCommit } from '../../git/branches.ts';
import { hasLanded } from '../../git/landed.ts';
import { fetchTip } from '../../git/remotes.ts';
import { askGit } from '../../git/run.ts';
import type { Warn } from '../../store/read.ts';
import { markChildrenIfLanded } from '../landing/children.ts';
import { parentOf } from '../landing/stacks.ts';
import { fetchBase, upstreamOf } from '../landing/upstream.ts';
import { loadTasks, reloadTask, type Task } from '../record.ts';
import { updateTask } from '../update.ts';
import { lookUpPullRequest, recordPullRequest } from './known.ts';

/** If a task's pull request is merged, fetches what proves that, and has its children follow. Returns where the base is now. */
export async function followMerge(given: Task): Promise<string | undefined> {
  const task = reloadTask(given) ?? given;
  const { repository, pull_request, merged_head } = task;
  const upstream = pull_request?.state === 'merged' && (await upstreamOf(task));
  if (!upstream) return undefined;
  const { commit } = await fetchBase(task, upstream);
  if (merged_head && !(await resolveCommit(repository.commonDir, merged_head)))
    await fetchTip(repository.root, upstream.remote, `refs/pull/${pull_request.number}/head`);
  if (commit && merged_head && (await hasLanded(repository.commonDir, merged_head, commit))) {
    // So that later commits, which may take some of it back, go on from there.
    const tip = await askGit(repository.commonDir, ['merge-base', merged_head, headsRef(task.branch)]);
    const isKnown = async (own: string) =>
      task.landed && isAncestor(repository.commonDir, own, task.landed.tip);
    if (tip && !(await isAncestor(repository.commonDir, tip, commit)) && !(await isKnown(tip)))
      await updateTask(task, () => ({ landed: { tip, commit } }));
  }
  await markChildrenIfLanded(reloadTask(task) ?? task);
  return commit;
}

/**
 * For whoever is about to rebase or land a task. Its pull request, or its parent's, may have been merged with others'
 * changes, which its own old commits would undo. Returns the task as it is then.
 */
export async function catchUpWithGitHub(task: Task, warn: Warn): Promise<Task> {
  const proposed = [parentOf(task, task.stacked_at ? loadTasks(() => {}) : []), task].flatMap((each) =>
    each?.pull_request ? each : [],
  );
  for (const each of proposed) {
    const unknown = (error: unknown) =>
      warn(`Could not ask whether the pull request of ${each.name} has been merged: ${messageOf(error)}`);
    const found = each.pull_request?.state === 'open' && (await lookUpPullRequest(each).catch(unknown));
    if (found) await recordPullRequest(each, found);
    await followMerge(each).catch((error) => {
      if (!each.landed) throw error;
    });
  }
  return (proposed.length > 0 && reloadTask(task)) || task;
}

/** Asks GitHub whether a task's parent has been merged. Returns the task as it is then. */
export async function checkOnParent(task: Task): Promise<Task> {
  const parent = parentOf(
    task,
    loadTasks(() => {}),
  );
  const found = parent?.pull_request && (await lookUpPullRequest(parent));
  if (!found) return task;
  await recordPullRequest(parent, found);
  await followMerge(parent);
  return reloadTask(task) ?? task;
}

/** Nothing would take that branch any further. */
export function requireParentUnmerged(task: Task): void {
  const parent = parentOf(
    task,
    loadTasks(() => {}),
  );
  if (parent?.pull_request?.state !== 'merged') return;
  throw new Failure(
    `${task.name} is built on work of ${parent.name} that #${parent.pull_request.number} was merged without.`,
    {
      hint: `Give that a pull request of its own first: ad pr ${parent.name}`,
    },
  );
}
