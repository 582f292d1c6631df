import type { Task } from '../record.ts';

// A stack is no record of its own: a task is the child of the one whose branch it lands on.

/** Where a task will land, even if it has yet to be moved there. */
export function destinationOf({ restack_onto, base }: Task): string {
  return restack_onto ?? base;
}

/** A branch that a task has only taken up, such as `develop`, may be a base in its own right. */
function isChild(child: Task, parent: Task): boolean {
  return (
    destinationOf(child) === parent.branch &&
    child.repository.commonDir === parent.repository.commonDir &&
    (parent.owns_branch || child.stacked_at !== undefined)
  );
}

export function parentOf(task: Task, tasks: Task[]): Task | undefined {
  return tasks.find((other) => isChild(task, other));
}

export function childrenOf(task: Task, tasks: Task[]): Task[] {
  return tasks.filter((other) => isChild(other, task));
}

/** Those that it was built on when they were removed, and that are back. Nearest first. */
export function returnedParentsOf({ former_parents = [] }: Task, tasks: Task[]): Task[] {
  return former_parents.flatMap((id) => tasks.find((other) => other.id === id) ?? []);
}

/** Oldest first, and each parent before its children. */
export function parentsFirst(tasks: Task[]): Task[] {
  const depthOf = (task: Task, others: Task[]): number => {
    const parent = parentOf(task, others);
    return parent
      ? 1 +
          depthOf(
            parent,
            others.filter((other) => other !== parent),
          )
      : 0;
  };
  return tasks
    .map((task) => ({ task, depth: depthOf(task, tasks) }))
    .sort((a, b) => a.depth - b.depth || a.task.created_at.localeCompare(b.task.created_at))
    .map(({ task }) => task);
}

/** The branch at the foot of a task's stack. */
export function rootOf(task: Task, tasks: Task[]): string {
  const parent = parentOf(task, tasks);
  return parent
    ? rootOf(
        parent,
        tasks.filter((other) => other !== parent),
      )
    : destinationOf(task);
}
