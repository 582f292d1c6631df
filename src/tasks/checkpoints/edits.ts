import { diffTrees, type Workbench } from '../../git/trees.ts';
import type { Task } from '../record.ts';
import { onFork } from '../review/changes.ts';
import { type Snapshot, treeOfSnapshot } from './snapshot.ts';
import { type Checkpoint, snapshotAt } from './timeline.ts';

/** The files that changed outside any turn or rewind, from the first of these checkpoints until `last`. */
export async function editsBetween(
  bench: Workbench,
  task: Task,
  checkpoints: Checkpoint[],
  last: Snapshot,
): Promise<string[]> {
  const edited = new Set<string>();
  for (const [at, checkpoint] of checkpoints.entries()) {
    const next = checkpoints[at + 1];
    if (next?.kind === 'end' || next?.kind === 'after_rewind' || checkpoint.snapshot === next?.snapshot)
      continue;
    const [before, after] = [snapshotAt(task, checkpoint), next ? snapshotAt(task, next) : last];
    if (!before || !after) continue;
    const [from, to] = await Promise.all([
      treeOfSnapshot(bench, task, before),
      treeOfSnapshot(bench, task, after),
    ]);
    const { tree } = await onFork(bench, { fork: before.fork, tree: from }, after.fork);
    for (const change of await diffTrees(bench, tree, to)) edited.add(change.to.path);
  }
  return [...edited];
}
