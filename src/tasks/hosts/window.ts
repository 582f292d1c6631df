import { homeFolder } from '../../host/caller.ts';
import { ensureLauncher } from '../../store/launcher.ts';
import { loadServer } from '../../tmux/panes.ts';
import { type OpenedWindow, openWindow } from '../../tmux/windows.ts';
import type { RemoteTask } from '../record.ts';
import { updateTask } from '../update.ts';

/** The window here that shows a remote task's own. It is opened if need be, and closing it ends nothing. */
export async function windowOnto(task: RemoteTask): Promise<OpenedWindow> {
  const server = await loadServer(task.tmux_socket ?? undefined);
  const open = [...(server?.panes.values() ?? [])].find((pane) => pane.task === task.id && !pane.dead);
  if (server && open)
    return { socket: server.socket, window: open.window, pane: open.id, startedServer: false };
  const window = await openWindow({
    name: `${task.name}@${task.host}`,
    directory: homeFolder(),
    command: [ensureLauncher(), 'attach', task.id],
    sessionName: task.repository.name,
    task: task.id,
  });
  await updateTask(task, () => ({ tmux_socket: window.socket }));
  return window;
}
