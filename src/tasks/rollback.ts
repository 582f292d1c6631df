import { eraseWorktree, gitFoldersOf, isAnothers } from '../checkouts/erase.ts';
import { tidyAbove, withWorktreesLock } from '../checkouts/places.ts';
import { deleteBranch, headsRef, resolveCommit } from '../git/branches.ts';
import { eraseAll } from '../host/files.ts';
import { checkpointPath } from './checkpoints/places.ts';
import { logEvent } from './log.ts';
import { forgetTask, reloadTask, type Task } from './record.ts';
import { loadRemovedTask } from './removal/removed.ts';

/** Takes back a task that was never whole. A branch goes only if it was made for it and has not moved since. */
export function rollBack(task: Task, madeAt: string | null): Promise<void> {
  const { repository, directory, branch } = task;
  return withWorktreesLock(repository, async () => {
    // What git never began to make there is someone else's.
    if (gitFoldersOf(repository, directory).length > 0 && !isAnothers(repository, directory))
      eraseWorktree(repository, directory);
    tidyAbove(directory);
    if (madeAt && (await resolveCommit(repository.commonDir, headsRef(branch))) === madeAt) {
      await deleteBranch(repository.commonDir, branch, madeAt);
    }
    if (reloadTask(task)) logEvent(task, { type: 'removed' });
    forgetTask(task);
    if (!loadRemovedTask(task)) eraseAll(checkpointPath(task));
  });
}
