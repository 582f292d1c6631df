import { commitsBetween, forkPoint, headsRef, isAncestor, resolveCommit } from '../../git/branches.ts';
import { hasLanded } from '../../git/landed.ts';
import { askGit } from '../../git/run.ts';
import { type LogEvent, readLog } from '../../store/log.ts';
import type { Warn } from '../../store/read.ts';
import { count } from '../../text/plain.ts';
import { updateQueued } from '../queue/change.ts';
import { loadQueued } from '../queue/record.ts';
import { loadTasks, type Task } from '../record.ts';
import { loadRemovedTasks } from '../removal/removed.ts';
import { updateTask } from '../update.ts';
import { baseTips, hasLandedOnAny, hasLandedWork } from '../worktree-state.ts';
import { isLanding } from './auto.ts';
import { updateAuto } from './auto-steps.ts';
import { childrenOf, destinationOf, returnedParentsOf } from './stacks.ts';

// What becomes of a task's children when it lands, is rebased or is removed.

const childrenNow = (parent: Task): Task[] =>
  childrenOf(
    parent,
    loadTasks(() => {}),
  );

/** Notes that they are to be rebased onto a branch. Until then they stay on their parent's, which is kept for them. */
export async function markChildren(parent: Task, onto: string): Promise<void> {
  for (const child of childrenNow(parent)) await updateTask(child, () => ({ restack_onto: onto }));
}

/**
 * For a parent that may have landed without us, as on GitHub. True if it has children, and all of it has landed.
 * If only its pull request has, the children that are built on no more than that follow.
 */
export async function markChildrenIfLanded(parent: Task): Promise<boolean> {
  const children = childrenNow(parent);
  const isLanded = children.length > 0 && (await hasLandedWork(parent));
  const restack_onto = destinationOf(parent);
  for (const child of children)
    if (isLanded || (await isOnMergedPart(child, parent))) await updateTask(child, () => ({ restack_onto }));
  return isLanded;
}

async function isOnMergedPart(child: Task, parent: Task): Promise<boolean> {
  const { repository, merged_head } = parent;
  const shared = merged_head && (await lastCommitOfParent(child, headsRef(child.branch)));
  if (!shared || !(await isAncestor(repository.commonDir, shared, merged_head))) return false;
  return hasLandedOnAny(parent, merged_head, await baseTips(parent));
}

/** The newest commit of `tip` that its parent's branch has, or had before it was rewritten. */
export async function lastCommitOfParent(task: Task, tip: string): Promise<string | undefined> {
  const cwd = task.repository.commonDir;
  const known = await Promise.all([
    resolveCommit(cwd, headsRef(task.base)),
    forkPoint(cwd, headsRef(task.base), tip),
    task.stacked_at && resolveCommit(cwd, task.stacked_at),
  ]);
  return askGit(cwd, ['merge-base', tip, ...known.flatMap((commit) => commit || [])]);
}

/** Gives the children of a task that is being removed another place to land. Safe to repeat. */
export async function releaseChildren(parent: Task, note: Warn): Promise<void> {
  // A branch that is not ours stays, and can still be landed on.
  if ((await markChildrenIfLanded(parent)) || !parent.owns_branch) return;
  const { base, restack_onto, stacked_at } = parent;
  const cwd = parent.repository.commonDir;
  for (const child of childrenNow(parent)) {
    if (child.base !== parent.branch) {
      await updateTask(child, () => ({ restack_onto: destinationOf(parent) }));
      continue;
    }
    const shared = await lastCommitOfParent(child, headsRef(child.branch));
    const isThere = shared && (await resolveCommit(cwd, headsRef(base)));
    const carried = isThere ? await commitsBetween(cwd, headsRef(base), shared) : [];
    // The user has thrown that work away, so it must not land unseen.
    if (carried.length > 0 && child.auto)
      await updateAuto(child, {
        step: 'stopped',
        reason: `it stopped when ${parent.name} was removed, as it is built on that`,
      });
    const former_parents = [
      ...new Set([...(child.former_parents ?? []), parent.id, ...(parent.former_parents ?? [])]),
    ];
    await updateTask(child, () => ({
      base,
      restack_onto,
      stacked_at,
      former_base: parent.branch,
      former_parents,
    }));
    // Once it has landed there, some of those commits are its own.
    const leaveOut = child.landed
      ? `Its own earlier work is among them. To choose, run in ${child.directory}: git rebase --interactive ${base}`
      : `To do without, run in ${child.directory}: git rebase --onto ${base} ${shared?.slice(0, 12)}`;
    note(
      carried.length === 0
        ? `${child.name} now lands on ${base}.`
        : `${child.name} now lands on ${base}, with the ${count(carried.length, 'commit')} of ${parent.name} that it is built on. ${leaveOut}`,
    );
  }
}

/** For a task that is back: joins again what a removal had parted, where the child is still built on the parent. */
export async function rejoinStack(back: Task, note: Warn): Promise<void> {
  const tasks = loadTasks(() => {});
  for (const child of tasks) {
    if (child.host || child.pull_request || child.landed || isLanding(child)) continue;
    const cwd = child.repository.commonDir;
    for (const { id, name, branch, host } of returnedParentsOf(child, tasks)) {
      if (host || ![id, child.id].includes(back.id)) continue;
      const shared = await askGit(cwd, ['merge-base', headsRef(child.branch), headsRef(branch)]);
      if (!shared || (await hasLanded(cwd, shared, headsRef(child.base)))) continue;
      await updateTask(child, () => ({
        base: branch,
        stacked_at: shared,
        restack_onto: undefined,
        former_base: undefined,
      }));
      note(`${child.name} is stacked on ${name} again.`);
      break;
    }
  }
}

/** The tasks that have landed on it, whether or not they are still there. */
export function landedOn(parent: Task): { child: Task; landing: LogEvent }[] {
  // An earlier task may have had a branch of the same name.
  const isOnIt = ({ type, time }: LogEvent) => type === 'landed' && time >= parent.created_at;
  const landings = new Map(readLog().flatMap((event) => (isOnIt(event) ? [[event.task_id, event]] : [])));
  if (landings.size === 0) return [];
  const known = [...loadTasks(() => {}), ...loadRemovedTasks(() => {}).map(({ task }) => task)];
  return childrenOf(parent, known).flatMap((child) => {
    const landing = landings.get(child.id);
    return landing ? { child, landing } : [];
  });
}

/**
 * For a parent that has gone back to how it was at some time. Returns the tasks that had landed on it since.
 * Those that wait for one of them stop, and go on if the parent gets its commits back.
 */
export async function takeBackChildren(parent: Task, since: number): Promise<string[]> {
  const takenBack: string[] = [];
  for (const { child, landing } of landedOn(parent)) {
    const { id, name, rivals } = child;
    const isTakenBack = Date.parse(landing.time) > since;
    if (isTakenBack) takenBack.push(name);
    const problem = `${name}, which it waits for, was taken back by a rewind of ${parent.name}`;
    const isHeld = () =>
      isAncestor(parent.repository.commonDir, String(landing.commit), headsRef(parent.branch));
    for (const queued of loadQueued(() => {})) {
      if (!queued.carried?.includes(rivals?.id ?? id)) continue;
      if (isTakenBack) await updateQueued(queued.task, () => ({ problem }));
      else if (queued.problem === problem && (await isHeld()))
        await updateQueued(queued.task, () => ({ problem: undefined, notified: undefined }));
    }
  }
  return takenBack;
}
