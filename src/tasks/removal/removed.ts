import { existsSync, lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { treeOf } from '../../git/branches.ts';
import { git, tryGit } from '../../git/run.ts';
import { scratchCommit } from '../../git/snapshot.ts';
import { commitsInPlay, pathsUnlikeHead, treeOfIndex } from '../../git/unsaved-work.ts';
import { ifPresent, namesIn } from '../../host/files.ts';
import { ensureStateFolder, statePath } from '../../store/paths.ts';
import { loadRecords, type Warn } from '../../store/read.ts';
import { saveRecord } from '../../store/write.ts';
import { DAY_MS } from '../../text/age.ts';
import { copyFiles } from '../included.ts';
import { type Task, taskSchema } from '../record.ts';
import type { WorktreeState } from '../worktree-state.ts';

const KEPT_MS = 30 * DAY_MS;
/** These tie a git folder to its place, or hold what `git gc` may have dropped by the time it is back. */
const NOT_PORTABLE = /^(gitdir|commondir|locked|logs|.*\.lock)$/;

const removedTaskSchema = z.object({
  schema_version: z.literal(1),
  task: taskSchema,
  removed_at: z.string(),
  head: z.string(),
  checked_out: z.nullable(z.string()),
  tip: z.nullable(z.string()),
  /** Where the worktree differed from a checkout of `head`: what it had, and what it lacked. */
  files: z.array(z.string()),
  deleted: z.array(z.string()),
});

/** All that `ad undo` needs to bring a removed task back. */
export type RemovedTask = z.infer<typeof removedTaskSchema>;

const refOf = (task: Task): string => `refs/ad/removed/${task.id}`;
const recordPath = (task: Task): string => statePath('removed', `${task.id}.json`);

/** Copies of its files, and of its own git folder with the index and any rebase in progress. */
export function keptFolder(task: Task, part: 'files' | 'git'): string {
  return statePath('removed', task.id, part);
}

interface Extras {
  gitDir: string;
  /** Ignored files to keep. */
  included: string[];
  /** Repositories inside it that have work of their own. */
  nested: string[];
}

/** Files are kept as plain copies: that is exact whatever git's filters do, and puts no secret among its objects. */
export async function saveRemovedTask(
  task: Task,
  worktreeState: WorktreeState,
  extras: Extras | undefined,
): Promise<void> {
  const { directory, repository } = task;
  const cwd = repository.commonDir;
  const head = worktreeState.head ?? worktreeState.tip;
  if (!head) return;
  const staged = extras ? await treeOfIndex(directory, extras.gitDir) : await treeOf(cwd, head);
  const commits = new Set([
    head,
    worktreeState.tip ?? head,
    ...(extras ? await commitsInPlay(cwd, extras.gitDir) : []),
  ]);
  // The ref keeps all of it from `git gc`.
  await git(cwd, [
    'update-ref',
    refOf(task),
    await scratchCommit(cwd, staged, [...commits], `removed: ${task.name}`),
  ]);

  const paths = extras ? [...extras.nested, ...(await pathsUnlikeHead(directory)), ...extras.included] : [];
  const isThere = (path: string) => ifPresent(() => lstatSync(join(directory, path))) !== undefined;
  const removed: RemovedTask = {
    schema_version: 1,
    task,
    removed_at: new Date().toISOString(),
    head,
    checked_out: worktreeState.head ? (worktreeState.checkedOut ?? null) : task.branch,
    tip: worktreeState.tip ?? null,
    files: paths.filter(isThere),
    deleted: paths.filter((path) => !isThere(path)),
  };
  rmSync(statePath('removed', task.id), { recursive: true, force: true });
  if (extras) {
    // Submodules with no work of their own can be fetched again.
    const isKept = (name: string) =>
      !NOT_PORTABLE.test(name) && (name !== 'modules' || extras.nested.length > 0);
    copyFiles(removed.files, directory, ensureStateFolder('removed', task.id, 'files'));
    copyFiles(
      namesIn(extras.gitDir).filter(isKept),
      extras.gitDir,
      ensureStateFolder('removed', task.id, 'git'),
    );
  }
  saveRecord(recordPath(task), removed);
}

/** Newest first. */
export function loadRemovedTasks(warn: Warn): RemovedTask[] {
  return loadRecords(statePath('removed'), removedTaskSchema, warn).sort((a, b) =>
    a.removed_at < b.removed_at ? 1 : -1,
  );
}

export async function discardRemovedTask(task: Task): Promise<void> {
  rmSync(recordPath(task), { force: true });
  rmSync(statePath('removed', task.id), { recursive: true, force: true });
  const { commonDir } = task.repository;
  if (existsSync(join(commonDir, 'HEAD'))) await tryGit(commonDir, ['update-ref', '-d', refOf(task)]);
}

export async function discardOldRemovedTasks(): Promise<void> {
  for (const { task, removed_at } of loadRemovedTasks(() => {})) {
    if (Date.now() - Date.parse(removed_at) > KEPT_MS) await discardRemovedTask(task);
  }
}
