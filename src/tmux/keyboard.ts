import { type Command, type Socket, tmux } from './run.ts';

/** In copy mode keys would move the view. */
const leaveModes = (pane: string): Command => ['copy-mode', '-q', '-t', pane];
const keyCommand = (pane: string, keys: string[]): Command[] =>
  keys.length > 0 ? [['send-keys', '-t', pane, '--', ...keys]] : [];

export async function pressKeys(socket: Socket, pane: string, keys: string[]): Promise<void> {
  await withoutSynchronizing(socket, pane, keyCommand(pane, keys));
}

/** Goes through a buffer, since a command holds only 16 KB. */
export async function pasteText(
  socket: Socket,
  pane: string,
  text: string,
  keysAfter: string[],
): Promise<void> {
  const buffer = `ad-${crypto.randomUUID()}`;
  await tmux(socket, [['load-buffer', '-b', buffer, '-']], { input: text });
  await withoutSynchronizing(socket, pane, [
    ['paste-buffer', '-p', '-d', '-b', buffer, '-t', pane],
    ...keyCommand(pane, keysAfter),
  ]);
}

/** With `synchronize-panes` on, the keys would reach every agent in the window. */
async function withoutSynchronizing(socket: Socket, pane: string, commands: Command[]): Promise<void> {
  const option = (...args: string[]): Command => ['set-option', '-p', '-t', pane, ...args];
  await tmux(socket, [
    leaveModes(pane),
    option('synchronize-panes', 'off'),
    ...commands,
    option('-u', 'synchronize-panes'),
  ]);
}
