import { constants } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { asMessage } from './escape.ts';
import { tryPromptly } from './silence.ts';

const SHOWN_MS = '5000';

/** Shows a message to every client of a server, and may ring their terminals' bells. */
export async function alertClients(socket: string, message: string, bell: boolean): Promise<void> {
  // A client in control mode has no status line, and a bell would garble its protocol.
  const format = '#{?client_control_mode,,#{client_tty}}';
  const { stdout } = await tryPromptly(socket, [['list-clients', '-F', format]]);
  for (const terminal of stdout.split('\n').filter(Boolean)) {
    await tryPromptly(socket, [
      ['display-message', '-d', SHOWN_MS, '-c', terminal, '--', asMessage(message)],
    ]);
    const flag = constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK;
    // The client may have just left.
    if (bell) await writeFile(terminal, '\x07', { flag }).catch(() => {});
  }
}
