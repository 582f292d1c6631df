import { type Command, type Socket, tmux } from './run.ts';
import { tryPromptly } from './silence.ts';

export async function readOption(socket: Socket, name: string): Promise<string> {
  return tmux(socket, [['show-options', '-gqv', name]]);
}

export async function writeOption(socket: Socket, name: string, value: string): Promise<void> {
  await tmux(socket, [['set-option', '-g', name, value]]);
}

export interface OptionChange {
  /** A window (`@1`), a pane (`%1`), or the empty string for the whole server. */
  target: string;
  name: string;
  value: string;
}

// One call to tmux holds about 16 KB.
const CHANGES_PER_CALL = 100;

/** Sets many options in few calls. A target that has gone is passed over. False if the server has, or is silent. */
export async function writeOptions(socket: string, changes: OptionChange[]): Promise<boolean> {
  for (let start = 0; start < changes.length; start += CHANGES_PER_CALL) {
    const { code } = await tryPromptly(socket, changes.slice(start, start + CHANGES_PER_CALL).map(toCommand));
    if (code !== 0) return false;
  }
  return true;
}

function toCommand({ target, name, value }: OptionChange): Command {
  const scope = target ? [target.startsWith('@') ? '-w' : '-p', '-t', target] : ['-g'];
  return ['set-option', '-q', ...scope, name, value];
}
