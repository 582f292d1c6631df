import { type Socket, tryTmux } from './run.ts';

/** This also answers while tmux is reading its configuration, and has no pane yet. */
async function ask(socket: Socket, format: string): Promise<string> {
  return (await tryTmux(socket, [['display-message', '-p', format]])).stdout.replace(/\n$/, '');
}

/** The socket of a server, if it is running. */
export async function runningSocket(socket?: Socket): Promise<string | undefined> {
  return (await ask(socket, '#{socket_path}')) || undefined;
}

/** The configuration files that a running server looked for, in order. */
export async function configFilesOf(socket: Socket): Promise<string[]> {
  return (await ask(socket, '#{config_files}')).split(/,(?=\/)/).filter(Boolean);
}
