import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { treeOf } from '../git/branches.ts';
import { askGit, git, tryGit } from '../git/run.ts';
import { scratchCommit, workingTree } from '../git/snapshot.ts';
import { ensureStateFolder, statePath } from '../store/paths.ts';
import { loadRecords, type Warn } from '../store/read.ts';
import { saveRecord } from '../store/write.ts';
import { copyFiles } from './included.ts';
import { type Task, taskSchema } from './record.ts';
import type { Standing } from './stakes.ts';

const KEPT_MS = 30 * 24 * 3600 * 1000;

const keepsakeSchema = z.object({
  schema_version: z.literal(1),
  task: taskSchema,
  removed_at: z.string(),
  head: z.string(),
  checked_out: z.nullable(z.string()),
  tip: z.nullable(z.string()),
  staged_tree: z.string(),
  working_tree: z.string(),
  /** Ignored files, kept outside git because they may be secrets. */
  files: z.array(z.string()),
});

/** All that `ad undo` needs to bring a removed task back. */
export type Keepsake = z.infer<typeof keepsakeSchema>;

const refOf = (task: Task): string => `refs/ad/removed/${task.id}`;
export const keptFilesFolder = (task: Task): string => statePath('removed', task.id);

/** Saves a task's commits, staged, unstaged and untracked files, and the given ignored ones. */
export async function saveKeepsake(task: Task, standing: Standing, files: string[]): Promise<void> {
  const cwd = task.repository.commonDir;
  const head = standing.head ?? standing.tip;
  if (!head) return;
  const committed = await treeOf(cwd, head);
  // An index with conflicts is no tree. The files with their markers are still kept.
  const staged_tree = (standing.present && (await askGit(task.directory, ['write-tree']))) || committed;
  const working_tree = standing.present ? await workingTree(task.directory) : committed;
  const staged = await scratchCommit(cwd, staged_tree, [...new Set([head, standing.tip ?? head])], 'staged');
  // The ref keeps all of it from `git gc`.
  await git(cwd, [
    'update-ref',
    refOf(task),
    await scratchCommit(cwd, working_tree, [staged], `removed: ${task.name}`),
  ]);

  rmSync(keptFilesFolder(task), { recursive: true, force: true });
  if (files.length > 0) copyFiles(files, task.directory, ensureStateFolder('removed', task.id));
  const keepsake: Keepsake = {
    schema_version: 1,
    task,
    removed_at: new Date().toISOString(),
    head,
    checked_out: standing.head ? (standing.checkedOut ?? null) : task.branch,
    tip: standing.tip ?? null,
    staged_tree,
    working_tree,
    files,
  };
  saveRecord(`${keptFilesFolder(task)}.json`, keepsake);
}

/** Newest first. */
export function loadKeepsakes(warn: Warn): Keepsake[] {
  return loadRecords(statePath('removed'), keepsakeSchema, warn).sort((a, b) =>
    a.removed_at < b.removed_at ? 1 : -1,
  );
}

export async function discardKeepsake(task: Task): Promise<void> {
  rmSync(`${keptFilesFolder(task)}.json`, { force: true });
  rmSync(keptFilesFolder(task), { recursive: true, force: true });
  const { commonDir } = task.repository;
  if (existsSync(join(commonDir, 'HEAD'))) await tryGit(commonDir, ['update-ref', '-d', refOf(task)]);
}

export async function discardOldKeepsakes(): Promise<void> {
  for (const { task, removed_at } of loadKeepsakes(() => {})) {
    if (Date.now() - Date.parse(removed_at) > KEPT_MS) await discardKeepsake(task);
  }
}
