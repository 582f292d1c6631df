import { isAncestor } from '../git/branches.ts';
import { askGit } from '../git/run.ts';
import { lastCommitOfParent } from './landing/children.ts';
import { parentOf } from './landing/stacks.ts';
import { startingPoint } from './landing/upstream.ts';
import { loadTasks, type Task } from './record.ts';
import { baseTips } from './worktree-state.ts';

/** The commit after which a task's own work begins. */
export async function forkOf(task: Task, head: string): Promise<string> {
  const cwd = task.repository.commonDir;
  const start = await startingPoint(task);
  // What it has from the base's upstream is not its own work, unless that has taken all of it.
  const isTaken = start.commit !== start.from && (await isAncestor(cwd, head, start.commit));
  const base = isTaken ? start.from : start.commit;
  // Nor is what its parent has rewritten since.
  const shared = task.stacked_at && (await lastCommitOfParent(task, head));
  return (await askGit(cwd, ['merge-base', head, base, ...(shared ? [shared] : [])])) ?? base;
}

/** The tips of the branch at the foot of its stack. Unlike a parent's commits, what they reach is there to stay. */
export function lastingTips(
  task: Task,
  tasks = task.stacked_at ? loadTasks(() => {}) : [],
): Promise<string[]> {
  const parent = parentOf(task, tasks);
  const others = tasks.filter((each) => each !== parent);
  if (parent) return lastingTips(parent, others);
  return baseTips({ ...task, base: task.restack_onto ?? task.base });
}
