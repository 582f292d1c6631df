import { asField, asFormat, FIELD } from './escape.ts';
import { currentPane, currentServer } from './here.ts';
import { type Command, type Socket, tmux, tryTmux } from './run.ts';

export interface WindowRequest {
  name: string;
  directory: string;
  command: string[];
  /** The tmux session to use when called from outside tmux. */
  sessionName: string;
  /** The id of the task that the window belongs to. */
  task?: string;
}

export interface OpenedWindow {
  socket: string;
  window: string;
  pane: string;
  /** No server was running before. */
  startedServer: boolean;
}

/** Opens a window in the background, in the caller's own session where there is one. */
export async function openWindow(request: WindowRequest): Promise<OpenedWindow> {
  const open = (create: Command) =>
    tmux(undefined, [
      [
        ...create,
        ...['-d', '-P', '-F', '#{window_id} #{pane_id} #{socket_path}'],
        ...['-n', asFormat(request.name), '-c', asFormat(request.directory), '--', ...request.command],
      ],
    ]);
  const { create, startedServer } = await placeFor(request.sessionName);
  const created = await open(create).catch(async (error) => {
    // Another command may have made that session since we looked.
    const now = await placeFor(request.sessionName);
    if (now.create[0] === create[0]) throw error;
    return open(now.create);
  });
  const [window = '', pane = '', ...path] = created.split(' ');
  const socket = path.join(' ');
  if (request.task) await tagWindow(socket, window, request.task, request.directory);
  return { socket, window, pane, startedServer };
}

/** A window whose command has ended already is no error. */
export async function tagWindow(
  socket: Socket,
  window: string,
  task: string,
  worktree: string,
): Promise<void> {
  const set = ['set-option', '-q', '-w', '-t', window];
  await tmux(socket, [
    [...set, '@ad_task', task],
    [...set, '@ad_worktree', worktree],
  ]);
}

export async function renameWindow(socket: Socket, window: string, name: string): Promise<void> {
  await tryTmux(socket, [['rename-window', '-t', window, '--', asFormat(name)]]);
}

/** The folder of each pane in the windows of this name, by pane id. */
export async function foldersInWindows(socket: Socket, name: string): Promise<Map<string, string>> {
  const format = ['#{pane_id}', asField('window_name'), asField('pane_current_path')].join(FIELD);
  const { stdout } = await tryTmux(socket, [['list-panes', '-a', '-F', format]]);
  const rows = stdout.split('\n').map((line) => line.split(FIELD));
  return new Map(rows.flatMap(([id = '', window, folder = '']) => (window === name ? [[id, folder]] : [])));
}

async function placeFor(sessionName: string): Promise<{ create: Command; startedServer: boolean }> {
  const inSession = (id: string) => ({ create: ['new-window', '-t', `${id}:`], startedServer: false });
  if (currentServer()) {
    const pane = currentPane();
    const own = await tryTmux(undefined, [
      ['display-message', '-p', ...(pane ? ['-t', pane] : []), '#{session_id}'],
    ]);
    if (own.stdout.trim()) return inSession(own.stdout.trim());
  }
  // tmux rewrites or expands other characters, and the session could then not be found again.
  const name = sessionName.replace(/[.:#$\\\p{Cc}]/gu, '_');
  const { code, stdout } = await tryTmux(undefined, [
    ['list-sessions', '-F', '#{session_id} #{session_name}'],
  ]);
  const [, id] =
    stdout
      .split('\n')
      .map((line) => /^(\S+) (.*)$/.exec(line) ?? [])
      .find((match) => match[2] === name) ?? [];
  if (id) return inSession(id);
  return { create: ['new-session', '-s', name, '-x', '160', '-y', '48'], startedServer: code !== 0 };
}

/** Keeps a pane open when its command ends, until `reusePane` starts another. */
export async function holdPane(socket: string, pane: string): Promise<void> {
  await tryTmux(socket, [['set-option', '-p', '-t', pane, 'remain-on-exit', 'on']]);
}

/** Starts a command in place of whatever a pane runs. */
export async function reusePane(socket: string, pane: string, command: string[]): Promise<OpenedWindow> {
  const window = await tmux(socket, [
    ['respawn-pane', '-k', '-t', pane, '--', ...command],
    ['set-option', '-p', '-u', '-t', pane, 'remain-on-exit'],
    ['display-message', '-p', '-t', pane, '#{window_id}'],
  ]);
  return { socket, window, pane, startedServer: false };
}

/** Adds a pane below another, leaving the focus where it is. */
export async function splitBelow(
  socket: Socket,
  pane: string,
  directory: string,
  command: string[],
): Promise<void> {
  await tmux(socket, [
    ['split-window', '-d', '-v', '-l', '25%', '-t', pane, '-c', asFormat(directory), '--', ...command],
  ]);
}

/** Adds a pane with nothing in it above another. */
export function splitAbove(socket: Socket, pane: string): Promise<string> {
  return tmux(socket, [['split-window', '-d', '-b', '-v', '-P', '-F', '#{pane_id}', '-t', pane, '']]);
}

/** A pane that has already gone is no error. */
export async function closePane(socket: Socket, pane: string): Promise<void> {
  await tryTmux(socket, [['kill-pane', '-t', pane]]);
}

/** Closes a pane of the caller's server once the caller has exited. */
export async function closePaneAfterExit(pane: string): Promise<void> {
  const wait = `while kill -0 ${process.pid} 2>/dev/null; do sleep 0.1; done; sleep 0.3`;
  await tryTmux(undefined, [['if-shell', '-b', wait, `kill-pane -t ${pane}`]]);
}
