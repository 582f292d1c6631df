import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { loadProject } from '../config/load.ts';
import { asFailure } from '../errors.ts';
import { headsRef, isAncestor } from '../git/branches.ts';
import { withLock } from '../store/lock.ts';
import { orphanedEntries } from '../store/orphans.ts';
import { loadRecord } from '../store/read.ts';
import { busySession, sessionsNow } from './busy.ts';
import { prepareWorktree } from './creation/create.ts';
import { shelve } from './hosts/shelve.ts';
import { entrySchema, type JournalEntry } from './journal.ts';
import { fastForward, putBack, untilQuiet } from './landing/fast-forward.ts';
import { recordLanding } from './landing/land.ts';
import { withTaskLock } from './lock.ts';
import type { Progress } from './progress.ts';
import { reloadQueued } from './queue/record.ts';
import { reloadTask, type Task } from './record.ts';
import { removeLanded } from './removal/prune.ts';
import { abandonRemoval, finishRemoval } from './removal/remove.ts';
import { keptWorktree } from './removal/removed.ts';
import { removeRivals } from './removal/rivals.ts';
import { finishUndo, isMovedBack } from './removal/undo.ts';
import { finishRenaming } from './rename.ts';
import { rollBack } from './rollback.ts';
import { worktreeStateOf } from './worktree-state.ts';

/** Finishes, or takes back, whatever killed commands had begun. */
export function recover(progress: Progress): Promise<void> {
  return withLock('recover', async () => {
    // A removal that a merge had begun comes before that merge.
    for (const path of orphanedEntries().reverse()) {
      const entry = loadRecord(path, entrySchema, progress.warn);
      if (!entry || (await trySettling(entry, progress))) rmSync(path, { force: true });
    }
  });
}

/** False if the entry must stay, for the next command to try again. */
async function trySettling(entry: JournalEntry, progress: Progress): Promise<boolean> {
  const { operation, task } = entry;
  const what = `"ad ${operation} ${task.name}" was cut off`;
  try {
    progress.note(`${what}, and ${await withTaskLock(task, 'recover', () => settle(entry, progress), 0)}.`);
    return true;
  } catch (error) {
    const { code, fault, message, details } = asFailure(error);
    // Its command lives on, in a PID namespace where its id means nothing to us.
    if (code === 'locked') return false;
    progress.warn([`${what}: ${message}`, ...details].join(' '));
    const mayPass = fault === 'machine' && code !== 'teardown_failed' && code !== 'base_not_moved';
    return !mayPass || !existsSync(task.repository.commonDir);
  }
}

/** git keeps a worktree locked until its checkout is complete. */
async function isCheckedOut(task: Task): Promise<boolean> {
  const worktreeState = await worktreeStateOf(task).catch(() => undefined);
  return worktreeState?.present === true && !worktreeState.locked && reloadTask(task) !== undefined;
}

async function settle(entry: JournalEntry, progress: Progress): Promise<string> {
  const { task } = entry;
  switch (entry.operation) {
    case 'new':
    case 'undo': {
      const isUndo = entry.operation === 'undo';
      // Once the worktree is whole, someone may have begun to work in it.
      if (!entry.whole && !(isUndo ? isMovedBack(task) : await isCheckedOut(task))) {
        await rollBack(task, entry.made_at);
        return 'has been taken back';
      }
      const project = await loadProject(task.repository, progress.warn, task.base);
      await (isUndo ? finishUndo : prepareWorktree)(project, task, progress);
      if (reloadQueued(task)) return 'the queue goes on with it';
      return `the task is ready. If its agent is not running: ad restart ${task.name}`;
    }
    case 'rm':
      if (entry.git_dir && !keptWorktree(task) && existsSync(join(task.directory, '.git'))) {
        await abandonRemoval(task, entry);
        return 'the task is as it was';
      }
      await finishRemoval(task, entry, progress.note);
      return 'has been finished';
    case 'move':
      await settleMove(task, progress.note);
      return `the task is whole on ${reloadTask(task)?.host ?? 'this machine'}`;
    case 'rename':
      return (await finishRenaming(task, entry.to)) ? 'has been finished' : 'the task is as it was';
    case 'merge':
      return settleMerge(entry, progress);
  }
}

/** A worktree here of a task that is on a host was on its way in or out. */
export async function settleMove(before: Task, note: Progress['note']): Promise<void> {
  const task = reloadTask(before);
  if (task?.host && (await worktreeStateOf(task)).present) await shelve(task, note);
}

async function settleMerge(
  {
    task,
    from,
    to,
    tip,
    commit = to,
    keep,
    started_at = Date.now(),
  }: Extract<JournalEntry, { operation: 'merge' }>,
  progress: Progress,
): Promise<string> {
  await untilQuiet(task);
  if (!(await isAncestor(task.repository.commonDir, to, headsRef(task.base)))) {
    await putBack(task, { from, to, started_at });
    // A task that has been removed since is not wanted any more.
    if (!reloadTask(task) || !(await fastForward(task, { from, to, started_at }, `ad merge ${task.name}`)))
      return 'nothing has landed';
  }
  await recordLanding({ task, tip, commit }, true);
  await removeRivals(task, progress);
  if (!keep && reloadTask(task) && !busySession(task, await sessionsNow()))
    await removeLanded(task, { tip, commit }, progress.note);
  return 'the work has landed';
}
