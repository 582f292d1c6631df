import { isWithin, realPath } from '../host/files.ts';
import type { Pane, Server } from '../tmux/panes.ts';
import { foldersInWindows } from '../tmux/windows.ts';
import { loadTasks, type Task } from './record.ts';

export async function panesOfTask(task: Task, server: Server): Promise<Pane[]> {
  const tagged = [...server.panes.values()].filter((pane) => pane.task === task.id);
  return [...tagged, ...(await untaggedPanes(task, server))];
}

/**
 * tmux-resurrect brings a window back with its name and folders, and without the tag that makes it a task's.
 * A window whose tag names no task, as after the state folder was deleted, is known in the same way.
 */
export async function untaggedPanes(task: Task, server: Server): Promise<Pane[]> {
  const worktree = realPath(task.directory);
  const inWorktree = [...(await foldersInWindows(server.socket, task.name))]
    .filter(([, folder]) => isWithin(folder, worktree))
    .map(([id]) => server.panes.get(id)?.window);
  const panes = [...server.panes.values()].filter(
    (pane) => inWorktree.includes(pane.window) && pane.task !== task.id,
  );
  const taken = panes.length > 0 ? loadTasks(() => {}).map(({ id }) => id) : [];
  return panes.filter((pane) => !taken.includes(pane.task));
}
