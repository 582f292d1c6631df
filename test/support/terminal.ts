import { join } from 'node:path';
import { shellLine } from '../../src/text/shell.ts';

/** A person's terminal: the pane of a second tmux server, from which status lines and popups can be read. */
export async function openTerminal(
  box,
  command = ['tmux', '-u', '-S', box.socket, 'attach'],
  { columns = 140, lines = 40, env = {} } = {},
) {
  const socket = join(box.root, `terminal-${box.otherSockets.length}`);
  box.otherSockets.push(socket);
  const outer = (...args) =>
    box.must('tmux', ['-u', '-S', socket, ...args], {
      env: { TMUX: undefined, TMUX_PANE: undefined, ...env },
    });
  const script = `unset TMUX TMUX_PANE; ${shellLine(command)}; echo "[exit $?]"; exec sleep 600`;
  await outer(
    ...['start-server', ';', 'set', '-g', 'status', 'off', ';'],
    ...['new-session', '-d', '-x', String(columns), '-y', String(lines), '/bin/sh', '-c', script],
  );
  const screen = (...flags) => outer('capture-pane', '-p', ...flags);
  return {
    screen,
    tmux: outer,
    statusLine: async () => (await screen()).split('\n').at(-1),
    press: (...keys) => outer('send-keys', ...keys),
    type: (text) => outer('send-keys', '-l', '--', text),
    resize: (x, y) => outer('resize-window', '-x', String(x), '-y', String(y)),
  };
}

/** A terminal attached to the sandbox's tmux, once the client is there. */
export async function attach(box, options) {
  const clients = async () => (await box.tmux('list-clients')).split('\n').filter(Boolean).length;
  const before = await clients();
  const terminal = await openTerminal(box, undefined, options);
  while ((await clients()) === before);
  return terminal;
}

export function viewedWindow(box) {
  return box.tmux('list-clients', '-F', '#{window_name}');
}
