import { spawnSync } from 'node:child_process';
import { Failure } from '../errors.ts';
import { caller } from '../host/caller.ts';
import { shellLine } from '../text/shell.ts';
import { asMessage, FIELD } from './escape.ts';
import { currentServer } from './here.ts';
import { type Command, tmux, tmuxArguments, tryTmux } from './run.ts';

/** The client whose key opened this popup. With two attached, tmux would otherwise guess. */
function clientFlags(flag = '-c'): string[] {
  const client = caller().env.AD_CLIENT;
  return client ? [flag, client] : [];
}

/** Puts a pane before the user: by switching their client, or by attaching this terminal. */
export async function showPane(socket: string, pane: string): Promise<void> {
  const select: Command[] = [
    ['select-window', '-t', pane],
    ['select-pane', '-t', pane],
  ];
  await tmux(socket, select);
  const here = currentServer();
  const attach = ['attach-session', '-t', pane];
  if (here?.socket === socket) {
    // With no client attached there is nobody to switch, and the selection is enough.
    await tryTmux(socket, [['switch-client', ...clientFlags(), '-t', pane]]);
  } else if (here) {
    await moveClient(shellLine(['tmux', ...tmuxArguments(socket, [attach])]));
  } else if (process.stdin.isTTY && process.stdout.isTTY) {
    spawnSync('tmux', tmuxArguments(socket, [attach]), { env: caller().env, stdio: 'inherit' });
  }
}

async function moveClient(attachCommand: string): Promise<void> {
  const client = clientFlags('-t');
  const { code } = await tryTmux(undefined, [['detach-client', ...client, '-E', `exec ${attachCommand}`]]);
  if (code !== 0)
    throw new Failure('That pane is on another tmux server.', { hint: `Run: ${attachCommand}` });
}

/** The pane that the user is looking at. */
export async function viewedPane(): Promise<string | undefined> {
  if (!currentServer()) return undefined;
  const { stdout } = await tryTmux(undefined, [
    ['list-clients', '-F', '#{client_activity} #{pane_id} #{client_name}'],
  ]);
  const clients = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '))
    .sort((a, b) => Number(b[0]) - Number(a[0]));
  const client = clients.find(([, , name]) => name === caller().env.AD_CLIENT) ?? clients[0];
  return client?.[1] ?? (await tmux(undefined, [['display-message', '-p', '#{pane_id}']]));
}

/** As formats. A small client has no room to spare around a popup, and a phone none for its border. */
export const POPUP_FLAGS = [
  ...['-E', '-w', '#{?#{e|<:#{client_width},100},100%,94%}', '-h', '#{?#{e|<:#{client_height},28},100%,90%}'],
  ...['-b', '#{?#{e|<:#{client_width},60},none,rounded}'],
];

/** Runs a command in a popup until it ends. False if no client can show one. */
export async function showPopup(command: string[]): Promise<boolean> {
  // A client in control mode, as iTerm2's is, would never draw it.
  const format = ['#{?client_control_mode,,#{client_name}}', ...POPUP_FLAGS].join(FIELD);
  // A message is first expanded as a time.
  const { stdout } = await tryTmux(undefined, [['display-message', '-p', format.replaceAll('%', '%%')]]);
  const [client, ...flags] = stdout.replace(/\n$/, '').split(FIELD);
  if (!client) return false;
  const popup = ['display-popup', ...flags, '-c', client, '-e', `AD_CLIENT=${client}`, '--', ...command];
  await tryTmux(undefined, [popup], { timeout: 0 });
  return true;
}

export async function closePopup(): Promise<void> {
  await tryTmux(undefined, [['display-popup', '-C', ...clientFlags()]]);
}

/** A passing message in the client's status line. */
export async function flash(message: string): Promise<void> {
  await tryTmux(undefined, [['display-message', ...clientFlags(), '--', asMessage(message)]]);
}

/** Attaches this terminal to one window, with none of tmux around it, until the window closes. */
export async function showWindowAlone(socket: string, pane: string): Promise<void> {
  const name = `view-${process.pid}`;
  const options = {
    'destroy-unattached': 'on',
    'detach-on-destroy': 'on',
    status: 'off',
    prefix: 'None',
    prefix2: 'None',
    mouse: 'on',
  };
  const commands: Command[] = [
    ['new-session', '-s', name, '--', 'sleep', '60'],
    ...Object.entries(options).map((option) => ['set-option', '-t', name, ...option]),
    ['link-window', '-k', '-s', pane, '-t', `${name}:^`],
  ];
  spawnSync('tmux', tmuxArguments(socket, commands), { env: caller().env, stdio: 'inherit' });
}
