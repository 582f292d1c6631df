import { existsSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { tidyAbove, withWorktreesLock } from '../../checkouts/places.ts';
import { hasCode, messageOf } from '../../errors.ts';
import { type Repository, repositoryPath } from '../../git/repository.ts';
import { entries, tryGit } from '../../git/run.ts';
import { eraseAll, readText, removeIfEmpty } from '../../host/files.ts';
import { capture } from '../../host/run.ts';
import { ensureStateFolder, statePath } from '../../store/paths.ts';
import type { Warn } from '../../store/read.ts';
import { loadRecord, loadRecords } from '../../store/read.ts';
import { saveRecord } from '../../store/write.ts';
import { DAY_MS } from '../../text/age.ts';
import { checkpointPath } from '../checkpoints/places.ts';
import { dropFirstPrompt } from '../creation/first-prompt.ts';
import { withTaskLock } from '../lock.ts';
import { forgetQueued, loadSetAside } from '../queue/record.ts';
import type { Task } from '../record.ts';
import { loadTasks, reloadTask, taskSchema } from '../record.ts';

const KEPT_MS = 30 * DAY_MS;

const common = {
  task: taskSchema,
  removed_at: z.string(),
  head: z.string(),
  checked_out: z.nullable(z.string()),
  tip: z.nullable(z.string()),
};
const removedTaskSchema = z.discriminatedUnion('schema_version', [
  // Release 0.2.0 kept copies of where the worktree differed from a checkout of `head`, and a list of what it lacked.
  z.object({
    schema_version: z.literal(1),
    ...common,
    files: z.array(z.string()),
    deleted: z.array(z.string()),
  }),
  z.object({
    schema_version: z.literal(2),
    ...common,
    /** Where its git folder was; nothing if the worktree had gone already. */
    git_dir: z.nullable(z.string()),
    /** Its ignored paths, which are the only ones that may hold something rebuildable. */
    ignored: z.array(z.string()),
    /** It had commits of its own, and nothing that the base lacked. */
    landed: z.boolean(),
  }),
]);

/** All that `ad undo` needs to bring a removed task back. */
export type RemovedTask = z.infer<typeof removedTaskSchema>;

/** Its tree is the index, and its parents are all the commits that the task could reach. It keeps them from `git gc`. */
export const keptRef = ({ id }: Task): string => `refs/ad/removed/${id}`;
export const keptPath = ({ id }: Task, ...path: string[]): string => statePath('removed', id, ...path);
export const keptGitFolder = ({ repository, id }: Task): string => repositoryPath(repository, 'removed', id);
export const keptBelongings = ({ repository, id }: Task, ...path: string[]): string =>
  repositoryPath(repository, 'removed', `${id}.shared`, ...path);
export const lockReason = ({ name, id }: Task): string =>
  `inside the removed task ${name} (${id}), for ad undo\n`;
const recordPath = ({ id }: Task): string => statePath('removed', `${id}.json`);

/** A folder cannot be renamed to another disk, and then stays beside its old place. No task's name starts so. */
function placesForWorktree(task: Task): [string, string] {
  return [keptPath(task, 'worktree'), join(dirname(task.directory), `_removed-${task.id}`)];
}

export function keptWorktree(task: Task): string | undefined {
  return placesForWorktree(task).find(existsSync);
}

/** One step that cannot be half done: before it the task is whole, and after it the task is saved. */
export function moveWorktreeAside(task: Task): void {
  const [usual, beside] = placesForWorktree(task);
  try {
    renameSync(task.directory, usual);
  } catch (error) {
    if (!hasCode(error, 'EXDEV')) throw error;
    renameSync(task.directory, beside);
  }
}

export function saveRemovedTask(removed: RemovedTask): void {
  ensureStateFolder('removed', removed.task.id);
  saveRecord(recordPath(removed.task), removed);
}

export function loadRemovedTask(task: Task): RemovedTask | undefined {
  return loadRecord(recordPath(task), removedTaskSchema, () => {});
}

/** Newest first. */
export function loadRemovedTasks(warn: Warn): RemovedTask[] {
  return loadRecords(statePath('removed'), removedTaskSchema, warn).sort((a, b) =>
    a.removed_at < b.removed_at ? 1 : -1,
  );
}

/** Such a branch is kept for the tasks that are based on it, and nothing will land it. */
export function isBranchOfRemovedTask({ commonDir }: Repository, branch: string): boolean {
  const owns = (task: Task) =>
    task.owns_branch && task.branch === branch && task.repository.commonDir === commonDir;
  return loadRemovedTasks(() => {}).some(({ task }) => owns(task)) && !loadTasks(() => {}).some(owns);
}

function foldersOf(task: Task): string[] {
  const kept = [keptPath(task), placesForWorktree(task)[1], keptGitFolder(task), keptBelongings(task)];
  // A task that is back, or never went, goes on with its checkpoints.
  return [...kept, ...(reloadTask(task) ? [] : [checkpointPath(task)])].filter(existsSync);
}

/** The room that it takes on disk, git's objects aside. */
export async function bytesKept(task: Task): Promise<number> {
  const folders = foldersOf(task);
  const { stdout } = folders.length > 0 ? await capture('du', ['-sk', ...folders]) : { stdout: '' };
  return [...stdout.matchAll(/^\d+/gm)].reduce((sum, [kilobytes]) => sum + Number(kilobytes) * 1024, 0);
}

export async function discardRemovedTask(task: Task): Promise<void> {
  const { repository, directory } = task;
  const wasBeside = existsSync(placesForWorktree(task)[1]);
  // The record goes first, so that nobody brings back half a task.
  rmSync(recordPath(task), { force: true });
  if (!reloadTask(task)) dropFirstPrompt(task.id);
  for (const lock of entries(readText(keptBelongings(task, 'locks')) ?? ''))
    if (readText(lock) === lockReason(task)) rmSync(lock);
  for (const folder of foldersOf(task)) eraseAll(folder);
  if (!existsSync(join(repository.commonDir, 'HEAD'))) return;
  await tryGit(repository.commonDir, ['update-ref', '-d', keptRef(task)]);
  await withWorktreesLock(repository, async () => {
    removeIfEmpty(dirname(keptGitFolder(task)));
    if (wasBeside) tidyAbove(directory);
  });
}

export async function discardOldRemovedTasks(warn: Warn): Promise<void> {
  for (const { task, removed_at = '' } of loadSetAside(() => {}))
    if (Date.now() - Date.parse(removed_at) > KEPT_MS) forgetQueued(task);
  for (const { task, removed_at } of loadRemovedTasks(() => {})) {
    if (Date.now() - Date.parse(removed_at) <= KEPT_MS) continue;
    await withTaskLock(task, 'rm', () => discardRemovedTask(task), 0).catch((error) =>
      warn(`Could not erase what was kept of ${task.name}: ${messageOf(error)}`),
    );
  }
}
