import { tmux, tryTmux } from './run.ts';

// A hidden variable lives as long as its server, is on no disk, and reaches no pane.

/** The value goes through stdin, since other users can read a command line. */
export async function remember(socket: string, name: string, value: unknown): Promise<void> {
  const encoded = Buffer.from(JSON.stringify(value)).toString('base64');
  await tmux(socket, [['source-file', '-']], { input: `set-environment -gh ${name} '${encoded}'\n` });
}

/** Nothing if the server has gone, or is another by now. */
export async function recall(
  socket: string,
  name: string,
): Promise<{ pid: string; value: unknown } | undefined> {
  const { stdout } = await tryTmux(socket, [
    ['display-message', '-p', '#{pid}'],
    ['show-environment', '-gh', name],
  ]);
  const [, pid, encoded] = /^(\d+)\n\w+=(.+)/.exec(stdout) ?? [];
  return pid && encoded ? { pid, value: JSON.parse(Buffer.from(encoded, 'base64').toString()) } : undefined;
}

export async function forget(socket: string, names: string[]): Promise<void> {
  await tryTmux(
    socket,
    names.map((name) => ['set-environment', '-gu', name]),
  );
}
