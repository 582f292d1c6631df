import { randomUUID } from 'node:crypto';
import { userShell } from '../../host/programs.ts';
import { currentPane } from '../../tmux/here.ts';
import { forget, remember } from '../../tmux/memory.ts';
import { loadServer } from '../../tmux/panes.ts';
import { type OpenedWindow, openWindow } from '../../tmux/windows.ts';
import { environmentToKeep, recallEnvironment } from '../environment.ts';
import type { Task } from '../record.ts';
import { loadQueued, type Queued } from './record.ts';

/**
 * Leaves the caller's environment with tmux, once for all that one command queues. A server ends with its last
 * window, so if it has only those of tasks, or is not running, it gets one with a shell.
 */
export async function leaveEnvironment({
  repository,
}: Task): Promise<Queued['environment'] & { opened?: OpenedWindow }> {
  const server = await loadServer(undefined);
  const isHeld = server && [...server.panes.values()].some(({ task }) => !task);
  const window = {
    name: repository.name,
    sessionName: repository.name,
    directory: repository.root,
    command: [userShell()],
  };
  const opened = isHeld ? undefined : await openWindow(window);
  const socket = opened?.socket ?? server?.socket ?? '';
  const name = `AD_queue_${randomUUID().replaceAll('-', '_')}`;
  await remember(socket, name, environmentToKeep());
  return { socket, name, pane: currentPane(), opened };
}

/** Nothing once tmux has gone down. */
export async function environmentOf({
  environment: { socket, name, pane },
}: Queued): Promise<NodeJS.ProcessEnv | undefined> {
  const env = await recallEnvironment(socket, name);
  // The pane says in which tmux session its window is to open.
  return env && { ...env, TMUX_PANE: pane };
}

export async function forgetEnvironmentIfUnused({ environment: { socket, name } }: Queued): Promise<void> {
  if (!loadQueued(() => {}).some(({ environment }) => environment.name === name))
    await forget(socket, [name]);
}
