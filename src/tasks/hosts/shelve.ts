import { randomUUID } from 'node:crypto';
import { existsSync, renameSync } from 'node:fs';
import { isHosted } from '../../store/paths.ts';
import type { Warn } from '../../store/read.ts';
import { sessionsNow } from '../busy.ts';
import { checkpointPath } from '../checkpoints/places.ts';
import type { Task } from '../record.ts';
import { removeTask } from '../removal/remove.ts';
import { closeWindow } from '../window.ts';

/** Removes the worktree that a task has moved out of. It is kept like any removed task, under an id of its own. */
export async function shelve(task: Task, note: Warn): Promise<void> {
  const here = { ...task, host: undefined, on_host: undefined };
  // Here the branch goes on, as the one that follows the host's.
  const copy = { ...here, id: randomUUID(), owns_branch: isHosted(), auto: undefined, rivals: undefined };
  const sessions = await sessionsNow();
  const closeOwnPane = await closeWindow(here, sessions, note);
  if (existsSync(checkpointPath(task))) renameSync(checkpointPath(task), checkpointPath(copy));
  const unlessOfBranch: Warn = (message) => message.startsWith('The branch ') || note(message);
  await removeTask(copy, { sessions, force: true, note: unlessOfBranch });
  await closeOwnPane();
}
