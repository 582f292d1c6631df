import { Failure } from '../../errors.ts';
import { resolveCommit } from '../../git/branches.ts';
import { git, WITHOUT_HOOKS } from '../../git/run.ts';
import type { Workbench } from '../../git/trees.ts';
import { operationInProgress } from '../../git/worktrees.ts';
import type { Session } from '../../sessions/record.ts';
import type { Warn } from '../../store/read.ts';
import { bringObjectsBack } from '../checkpoints/restore.ts';
import { describeSkipped, treeOfSnapshot } from '../checkpoints/snapshot.ts';
import { catchUp } from '../checkpoints/take.ts';
import { endOf, loadTimeline, requireSnapshot } from '../checkpoints/timeline.ts';
import type { Task } from '../record.ts';
import { noCheckpoint, versionNow } from '../review/changes.ts';
import { worktreeGone, worktreeStateOf } from '../worktree-state.ts';

/** A task's commits and uncommitted files, for a fork of it. It holds for as long as its workbench does. */
export interface WorkToCopy {
  /** How a fork differs from a fresh task. */
  fields: Pick<Task, 'base' | 'stacked_at' | 'restack_onto' | 'landed' | 'former_parents'>;
  commit: string;
  putFilesIn(directory: string): Promise<void>;
}

/** As it is now, or at the end of a turn. The task itself is only read. */
export async function workToCopy(
  bench: Workbench,
  task: Task,
  sessions: Session[],
  turn: number | undefined,
  note: Warn,
): Promise<WorkToCopy> {
  if (task.fork)
    throw new Failure(
      `${task.name} has the code of a stranger's pull request, which a copy would set up and run.`,
    );
  if (!(await worktreeStateOf(task)).present) throw worktreeGone(task);
  const { commit, tree, stacked_at } = await (turn === undefined
    ? now(bench, task)
    : atTurn(bench, task, sessions, turn, note));
  const { base, restack_onto, landed, former_parents } = task;
  return {
    fields: { base, restack_onto, landed, stacked_at, former_parents },
    commit,
    async putFilesIn(directory) {
      const run = (...args: string[]) =>
        git(directory, [...WITHOUT_HOOKS, ...args], { env: bench.scratch.env });
      await run('read-tree', '--reset', '-u', '--no-recurse-submodules', tree);
      // They stay uncommitted, and the index must name nothing that only the workbench has.
      await run('reset', '--quiet');
    },
  };
}

type Found = { commit: string; tree: string; stacked_at: string | undefined };

async function now(bench: Workbench, task: Task): Promise<Found> {
  const operation = await operationInProgress(task.directory);
  if (operation)
    throw new Failure(`A ${operation} is under way in ${task.name}.`, {
      hint: 'Finish that first, or fork an earlier turn with: --turn <n>',
    });
  const [commit = '', { tree }] = await Promise.all([
    resolveCommit(task.directory, 'HEAD'),
    versionNow(bench, task, { whole: true }),
  ]);
  return { commit, tree, stacked_at: task.stacked_at };
}

async function atTurn(
  bench: Workbench,
  task: Task,
  sessions: Session[],
  turn: number,
  note: Warn,
): Promise<Found> {
  await catchUp(task, sessions);
  const timeline = loadTimeline(task);
  const checkpoint = endOf(timeline, turn);
  if (!checkpoint) throw noCheckpoint(task, timeline, turn);
  const snapshot = requireSnapshot(task, checkpoint);
  await bringObjectsBack(task, snapshot);
  if (snapshot.skipped.length > 0) note(`Left out: ${describeSkipped(snapshot.skipped)}`);
  return {
    commit: snapshot.head,
    tree: await treeOfSnapshot(bench, task, snapshot),
    stacked_at: snapshot.stacked_at,
  };
}
