import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LANDING } from '../../checks/clean-checkout.ts';
import { loadProject } from '../../config/load.ts';
import { describeError, Failure } from '../../errors.ts';
import { commitsBetween, deleteBranch, headsRef, isAncestor } from '../../git/branches.ts';
import { hasLanded, mergeAsIfMerged } from '../../git/landed.ts';
import { git, tryGit, WITHOUT_HOOKS } from '../../git/run.ts';
import { withScratch } from '../../git/snapshot.ts';
import { settleAs } from '../../git/trees.ts';
import { listWorktrees } from '../../git/worktrees.ts';
import { stopIfCancelled, uninterrupted } from '../../host/caller.ts';
import type { Warn } from '../../store/read.ts';
import { abridge } from '../../text/plain.ts';
import { sessionsNow } from '../busy.ts';
import { moveBranchOnHost } from '../hosts/branch.ts';
import { withTask } from '../lock.ts';
import { logEvent } from '../log.ts';
import { isRemote, loadTasks, reloadTask, type Task } from '../record.ts';
import { loadRemovedTasks } from '../removal/removed.ts';
import { updateTask } from '../update.ts';
import {
  commitTree,
  conflict,
  placeToMerge,
  replay,
  requireFinished,
  requireMerge,
  squashMessage,
} from './build.ts';
import { lastCommitOfParent, markChildren } from './children.ts';
import { requireNoStaleCopies, requireNothingOrphaned } from './rewritten.ts';
import { destinationOf, parentOf } from './stacks.ts';
import { diverged, type StartingPoint, startingPoint } from './upstream.ts';

// The new commits are made in the clean checkout, so a conflict or a kill never leaves a task in mid-rebase.
// Callers hold the repository's merge lock.

/** Puts a finished task's own commits on top of where it will land. False if they are there. The caller holds its lock. */
export async function rebaseTask(task: Task, note: Warn): Promise<boolean> {
  const { repository, restack_onto } = task;
  const base = destinationOf(task);
  const tip = await requireFinished(task, await sessionsNow());
  const onto = await startingPoint({ repository, base });
  const hasParent =
    parentOf(
      task,
      loadTasks(() => {}),
    ) !== undefined;
  const shared =
    restack_onto || hasParent || task.stacked_at ? await lastCommitOfParent(task, tip) : undefined;
  if (shared) await requireNoStaleCopies(task, placeToMerge(task), { onto: onto.commit, shared, tip });
  const commit =
    shared && !(await isAncestor(repository.commonDir, shared, onto.commit))
      ? await withoutParent(task, { tip, shared, onto }, note)
      : await onTop({ ...task, base }, tip, onto, note);
  if (commit !== tip && (await requireFinished(task, await sessionsNow())) !== tip)
    throw new Failure(`${task.name} has just got new commits.`, { code: 'busy', hint: 'Try again.' });
  stopIfCancelled();
  await uninterrupted(async () => {
    if (commit !== tip) {
      await markChildren(task, task.branch);
      await (isRemote(task) ? moveBranchOnHost(task, tip, commit, note) : moveBranch(task, commit, note));
    }
    const left = base === task.base ? {} : { former_base: task.base };
    const stacked_at = hasParent ? onto.commit : undefined;
    await updateTask(task, () => ({ ...left, base, stacked_at, restack_onto: undefined }));
    if (commit !== tip || base !== task.base) logEvent(task, { type: 'rebased', base, commit });
    if (base !== task.base) await deleteLeftoverBranch(task);
  });
  return commit !== tip;
}

async function onTop(task: Task, tip: string, onto: StartingPoint, note: Warn): Promise<string> {
  const { repository, name, branch, base } = task;
  if (await isAncestor(repository.commonDir, onto.commit, tip)) return tip;
  if (await isAncestor(repository.commonDir, tip, onto.commit)) return onto.commit;
  const merged = await requireMerge(task, onto, tip);
  const project = await loadProject(repository, () => {}, base);
  const rebased = await replay(project, { ...merged, tip, onto: onto.commit }, '--no-autosquash');
  if (rebased) return rebased;
  note(`The commits of ${name} cannot be replayed one by one, so ${onto.name} is merged into it.`);
  return commitTree(
    placeToMerge(task),
    merged.tree,
    [tip, onto.commit],
    `Merge branch '${base}' into ${branch}\n`,
  );
}

/** The commits up to `shared` are the parent's, which `onto` has in another form. */
async function withoutParent(
  task: Task,
  { tip, shared, onto }: { tip: string; shared: string; onto: StartingPoint },
  note: Warn,
): Promise<string> {
  const [cwd, base] = [placeToMerge(task), destinationOf(task)];
  if (onto.divergedFrom && base !== task.base && !(await hasLanded(cwd, headsRef(task.base), onto.commit)))
    throw diverged(base, onto.divergedFrom);
  await requireNothingOrphaned(task, cwd, onto.commit, shared);
  if (tip === shared) return onto.commit;
  const { upstream, ...merged } = await mergeAsIfMerged(cwd, onto.commit, shared, tip);
  const { conflicts } = merged;
  // One that has merged its new base has settled them already. One whose parent was only reset has merged nothing.
  const hasMerged = async () =>
    (await isAncestor(cwd, onto.commit, tip)) && !(await isAncestor(cwd, onto.commit, shared));
  if (conflicts.length > 0 && !(await hasMerged()))
    throw conflict(task, onto.name, conflicts, `--onto ${onto.name} ${shared.slice(0, 12)}`);
  const tree = await withScratch(task.repository, (scratch) =>
    // The tree is to be committed, so it goes into the repository.
    settleAs({ cwd, scratch: { ...scratch, env: {} } }, merged, tip),
  );
  const project = await loadProject(task.repository, () => {}, base);
  const rebased = await replay(project, { tip, onto: onto.commit, upstream, tree }, '--no-autosquash');
  if (rebased) return rebased;
  note(`The commits of ${task.name} cannot be replayed one by one, so they become one.`);
  return commitTree(
    cwd,
    tree,
    [onto.commit],
    squashMessage(await commitsBetween(cwd, upstream, tip), task.branch),
  );
}

/** git refuses rather than overwrite an edit or an ignored file. */
export async function moveBranch(
  { name, branch, directory, repository }: Task,
  commit: string,
  note: Warn,
): Promise<void> {
  const flags = ['--quiet', '--no-overwrite-ignore', '--no-recurse-submodules'];
  const { code, stderr } = existsSync(join(directory, '.git'))
    ? await tryGit(directory, [...WITHOUT_HOOKS, 'checkout', ...flags, '-B', branch, commit], LANDING)
    : await tryGit(repository.commonDir, ['branch', '--force', branch, commit], LANDING);
  if (code !== 0)
    throw new Failure(`${name} could not be rebased.`, {
      code: 'task_not_moved',
      details: abridge(stderr.trim().split('\n')),
      hint: `Put aside what is in the way in ${directory}, then run: ad sync ${name}`,
    });
  if (!existsSync(join(directory, '.gitmodules'))) return;
  // Left behind, a submodule would look like a change of the task's, and its next commit would take the base's back.
  await git(directory, ['submodule', '--quiet', 'update', '--recursive'], {
    env: { GIT_TERMINAL_PROMPT: '0' },
  }).catch(() =>
    note(`The submodules of ${name} are behind. Run in ${directory}: git submodule update --recursive`),
  );
}

/** The branch of a removed parent was kept only for its children. */
async function deleteLeftoverBranch({ repository, base }: Task): Promise<void> {
  const isHere = (task: Task) => task.repository.commonDir === repository.commonDir;
  const isWanted = (task: Task) => isHere(task) && [task.branch, task.base, task.restack_onto].includes(base);
  if (loadTasks(() => {}).some(isWanted)) return;
  const removed = loadRemovedTasks(() => {}).find(({ task }) => isHere(task) && task.branch === base);
  if (!removed?.tip || !removed.task.owns_branch) return;
  if ((await listWorktrees(repository)).some(({ branch }) => branch === base)) return;
  // It fails if the branch has moved since, and then it is somebody's.
  await deleteBranch(repository.commonDir, base, removed.tip).catch(() => {});
}

/** Those that are still on a task's branch, and are to follow it. */
export function childrenToMove({ repository, branch }: Task): Task[] {
  return loadTasks(() => {}).filter(
    (task) => task.restack_onto && task.base === branch && task.repository.commonDir === repository.commonDir,
  );
}

/** Moves a task after its parent, if it has yet to be, and returns it as it is then. The caller holds its lock. */
export async function restack(task: Task, note: Warn): Promise<Task> {
  if (!task.restack_onto) return task;
  await rebaseTask(task, note);
  note(`${task.name} is moved onto ${task.restack_onto}.`);
  return reloadTask(task) ?? task;
}

/** Moves these, and all above them, as far as that can be done now. The watcher comes back to the rest. True if one was in use. */
export async function restackAll(tasks: Task[], note: Warn): Promise<boolean> {
  let wasInUse = false;
  for (const next of tasks) {
    try {
      await withTask(next, 'sync', (task) => restack(task, note), 0);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const isInUse = ['busy', 'uncommitted', 'locked'].includes(error.code);
      wasInUse ||= isInUse;
      const said = isInUse
        ? `will be moved onto ${next.restack_onto} once it is idle and has nothing uncommitted.`
        : `cannot be moved onto ${next.restack_onto} yet. ${describeError(error)}`;
      note(`${next.name} ${said}`);
      continue;
    }
    await restackAll(childrenToMove(next), note);
  }
  return wasInUse;
}
