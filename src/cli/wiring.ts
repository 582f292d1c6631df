import { confirm } from '../app/context.ts';
import { keyIsTaken, rememberWiringChoice, wire, wiringChoice } from '../board/servers.ts';
import { loadUserSettings } from '../config/load.ts';
import { isWired } from '../tmux/wiring.ts';
import { canAsk, commandContext } from './context.ts';
import { note, warn } from './output.ts';

export async function wireAndTell(socket: string): Promise<void> {
  const { keys } = await wire(socket, loadUserSettings(warn));
  const bound = keys
    .filter((each) => each.bound)
    .map(({ key, command }) => `prefix ${key} runs "ad ${command}"`);
  note(`${["The status line shows ad's segment", ...bound].join('; ')}.`);
  for (const key of keys) if (!key.bound) warn(keyIsTaken(key));
}

/** Wires a server that we started. The user's own is theirs to decide on, and they are asked once. */
export async function offerWiring(
  { socket, started_server }: { socket: string; started_server: boolean },
  options: { yes?: boolean },
): Promise<void> {
  if (started_server) return wireAndTell(socket);
  if (await isWired(socket)) return;
  const choice = wiringChoice(socket, warn);
  if (choice === false) return;
  if (
    choice ||
    (await confirm(commandContext(options), "Add ad's status segment and two keys to this tmux server?"))
  ) {
    return wireAndTell(socket);
  }
  if (canAsk()) rememberWiringChoice(socket, false);
  note('To see your agents in the status line, run: ad tmux');
}
