import * as z from 'zod/mini';
import { ensureStore, keepOnly } from '../../git/side-store.ts';
import { readFrom } from '../../git/snapshot.ts';
import { type CountedChange, countChanges, diffTrees, type Workbench, withFilesOf } from '../../git/trees.ts';
import { withLock } from '../../store/lock.ts';
import { loadRecord } from '../../store/read.ts';
import { saveRecord } from '../../store/write.ts';
import { checkpointPath } from '../checkpoints/places.ts';
import { lastingTips } from '../fork.ts';
import type { Task } from '../record.ts';
import { onForkForReview, type Version, versionNow, withWorkbench } from './changes.ts';

// What has been reviewed is a tree: the base's files, with each that was marked as it was then. So a mark needs no
// clearing, commits mean nothing to it, and after a rebase it is rebased too.

const schema = z.object({ schema_version: z.literal(1), fork: z.string(), tree: z.string() });
const recordPath = (task: Task): string => checkpointPath(task, 'reviewed.json');
const reviewedObjectsOf = (task: Task): string => checkpointPath(task, 'reviewed');

export interface ReviewedFile {
  path: string;
  /** Against the base. Nothing if the file is back to that since it was marked. */
  whole?: CountedChange;
  /** Nothing if it is reviewed. */
  unreviewed?: CountedChange;
}

export function marksOf(task: Task): Version | undefined {
  return loadRecord(recordPath(task), schema, () => {});
}

export function hasUnreviewed(task: Task): Promise<boolean> {
  return withWorkbench(task, async (bench) => {
    const { fork, tree } = await versionNow(bench, task);
    return (await diffTrees(bench, await reviewedTree(bench, task, fork), tree)).length > 0;
  });
}

export async function reviewedTree(bench: Workbench, task: Task, fork: string): Promise<string> {
  const marked = marksOf(task);
  if (!marked) return fork;
  readFrom(bench.scratch, reviewedObjectsOf(task));
  return onForkForReview(bench, marked, fork);
}

export async function filesToReview(
  bench: Workbench,
  { fork, tree }: Version,
  reviewed: string,
): Promise<ReviewedFile[]> {
  const [whole, unreviewed = whole] = await Promise.all([
    countChanges(bench, fork, tree),
    reviewed === fork ? undefined : countChanges(bench, reviewed, tree),
  ]);
  const files = new Map<string, ReviewedFile>(
    whole.map((change) => [change.to.path, { path: change.to.path, whole: change }]),
  );
  for (const change of unreviewed) {
    const { path } = change.to;
    files.set(path, { ...files.get(path), path, unreviewed: change });
  }
  return [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Marks the files as `version` has them, which is as they were shown. Left out, `files` is all of them. */
export function mark(
  bench: Workbench,
  task: Task,
  version: Version,
  { files, isReviewed = true }: { files?: ReviewedFile[]; isReviewed?: boolean } = {},
): Promise<void> {
  const { repository } = task;
  const { fork } = version;
  const changes = files?.flatMap(({ whole, unreviewed }) => [whole ?? [], unreviewed ?? []].flat());
  const paths = new Set(changes?.flatMap(({ from, to }) => [from.path, to.path]));
  return withLock(`reviewed-${task.id}`, async () => {
    const source = isReviewed ? version.tree : fork;
    const tree = files
      ? await withFilesOf(bench, await reviewedTree(bench, task, fork), source, (path) => paths.has(path))
      : source;
    const stores = { from: bench.scratch.objects, to: ensureStore(repository, reviewedObjectsOf(task)) };
    const lasting = await lastingTips(task);
    const save = () => saveRecord(recordPath(task), { schema_version: 1, ...{ fork, tree } });
    await keepOnly(
      repository,
      { wanted: [tree, fork], except: [...lasting, ...lasting.map((tip) => `${tip}^{tree}`)] },
      stores,
      save,
    );
  });
}
