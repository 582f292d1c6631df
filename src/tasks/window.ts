import { existsSync } from 'node:fs';
import { requireAgent } from '../agents/choose.ts';
import { FALLBACK } from '../agents/registry.ts';
import { stopIfCancelled } from '../host/caller.ts';
import { isWithin, realPath } from '../host/files.ts';
import { announceStop, stopSessions } from '../sessions/control/stop.ts';
import { type LaunchedSession, launchSession, type SessionRequest } from '../sessions/launching/launch.ts';
import { holdsNothing } from '../sessions/launching/relaunch.ts';
import { paneOf } from '../sessions/panes.ts';
import { isAlive, isBusy, type Session } from '../sessions/record.ts';
import type { Warn } from '../store/read.ts';
import { currentPane, currentServer, isCurrentPane } from '../tmux/here.ts';
import { loadServer, type Pane, type Server } from '../tmux/panes.ts';
import {
  closePane,
  closePaneAfterExit,
  foldersInWindows,
  type OpenedWindow,
  renameWindow,
  splitAbove,
  tagWindow,
} from '../tmux/windows.ts';
import { keepEnvironment } from './environment.ts';
import { windowOnto } from './hosts/window.ts';
import { isRemote, loadTasks, type Task, taskVariables } from './record.ts';
import { updateTask } from './update.ts';
import { worktreeGone } from './worktree-state.ts';

export async function panesOfTask(task: Task, server: Server): Promise<Pane[]> {
  const tagged = [...server.panes.values()].filter((pane) => pane.task === task.id);
  return [...tagged, ...(await untaggedPanes(task, server))];
}

/**
 * tmux-resurrect brings a window back with its name and folders, and without the tag that makes it a task's.
 * A window whose tag names no task, as after the state folder was deleted, is known in the same way.
 */
async function untaggedPanes(task: Task, server: Server): Promise<Pane[]> {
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

/** Opens a window for the task and starts an agent in it. */
export async function openTaskWindow(
  task: Task,
  request: Omit<SessionRequest, 'window' | 'env'> & { env?: SessionRequest['env'] },
): Promise<LaunchedSession> {
  const window = {
    name: task.name,
    directory: task.directory,
    sessionName: task.repository.name,
    task: task.id,
  };
  const launched = await launchSession({
    ...request,
    into: request.into ?? (await adoptWindow(task)),
    window,
    env: { ...request.env, ...taskVariables(task) },
  });
  await Promise.all([
    updateTask(task, () => ({ tmux_socket: launched.socket, parked: undefined })),
    // The server ends with its last pane, which an agent that fails at once may have been.
    keepEnvironment(task, 'agent', launched.socket).catch(() => {}),
  ]);
  return launched;
}

export function reopenTask(task: Task): Promise<OpenedWindow> {
  if (isRemote(task)) return windowOnto(task);
  if (existsSync(task.directory)) return openTaskWindow(task, { agent: requireAgent(FALLBACK.name, {}) });
  throw worktreeGone(task);
}

/** Takes over a window that has come back without its tag, and returns a pane in it for the agent. */
async function adoptWindow(task: Task): Promise<SessionRequest['into']> {
  // A new task has had no window.
  const server = task.tmux_socket && (await loadServer(undefined));
  const [first, ...others] = server ? await untaggedPanes(task, server) : [];
  if (!server || !first) return undefined;
  const { socket } = server;
  await tagWindow(socket, first.window, task.id, task.directory);
  for (const pane of [first, ...others.filter(({ window }) => window === first.window)]) {
    if (!isCurrentPane(server, pane.id) && (await holdsNothing(pane))) return { socket, pane: pane.id };
  }
  return { socket, pane: await splitAbove(socket, first.id) };
}

/** A window that the user has named themselves keeps that name. */
export async function renameWindows(task: Task, name: string): Promise<void> {
  const server = task.tmux_socket && (await loadServer(task.tmux_socket));
  if (!server) return;
  const named = await foldersInWindows(server.socket, task.name);
  const panes = (await panesOfTask(task, server)).filter(({ id }) => named.has(id));
  for (const window of new Set(panes.map((pane) => pane.window)))
    await renameWindow(server.socket, window, name);
}

/** Ends the task's sessions and closes its panes. What it returns closes the caller's own, once that has exited. */
export async function closeWindow(task: Task, sessions: Session[], note: Warn): Promise<() => Promise<void>> {
  const own = sessions.filter((session) => session.task_id === task.id && !session.on_host);
  const isCaller = (session: Session) => isCurrentPane(session.tmux_server, session.tmux_pane_id);
  const others = own.filter((session) => !isCaller(session));
  stopIfCancelled();
  if (others.some(isBusy)) note(`The agent of ${task.name} was at work, and is stopped.`);
  else if (others.some(({ background_at }) => background_at))
    note(`The agent of ${task.name} had a command running in the background, and is stopped.`);
  const spared = await sparePopup(task);
  await stopSessions(others, note);
  const ownPane = await closeOtherPanes(task, sessions, spared);
  return async () => {
    if (!ownPane) return;
    announceStop(own.filter(isCaller));
    await closePaneAfterExit(ownPane);
  };
}

/**
 * A popup ends with its tmux session. Where the task's panes are all that a session has,
 * this adds an empty one that stays until the caller exits, and returns it.
 */
async function sparePopup(task: Task): Promise<string | undefined> {
  const server = currentServer() && !currentPane() && (await loadServer(undefined));
  if (!server) return undefined;
  const closing = await panesOfTask(task, server);
  const sessionOf = ({ target }: Pane) => target.slice(0, target.lastIndexOf(':'));
  const staying = [...server.panes.values()].filter((pane) => !closing.includes(pane)).map(sessionOf);
  const last = closing.find((pane) => !staying.includes(sessionOf(pane)));
  const empty = last && (await splitAbove(server.socket, last.id));
  if (empty) await closePaneAfterExit(empty);
  return empty;
}

/**
 * Closes the task's panes, except the one this command runs in, which it returns.
 * `spared` stays too, as does any that holds a live session which is not the task's.
 */
async function closeOtherPanes(
  task: Task,
  sessions: Session[],
  spared?: string,
): Promise<string | undefined> {
  // A command that was cut off may have opened the window and not yet said where.
  const server = await loadServer(task.tmux_socket ?? undefined);
  if (!server) return undefined;
  const panes = await panesOfTask(task, server);
  const own = panes.find((pane) => isCurrentPane(server, pane.id));
  const guests = sessions.filter((each) => isAlive(each) && each.task_id !== task.id);
  const servers = new Map([[server.socket, server]]);
  const staying = [own?.id, spared, ...guests.map((each) => paneOf(each, servers)?.id)];
  for (const { id } of panes) if (!staying.includes(id)) await closePane(server.socket, id);
  return own?.id;
}
