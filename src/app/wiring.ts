import * as z from 'zod/mini';
import { keyIsTaken, rememberWiringChoice, wire, wiringChoice } from '../board/servers.ts';
import { loadUserSettings } from '../config/load.ts';
import { Failure } from '../errors.ts';
import { runningSocket } from '../tmux/server.ts';
import { isWired } from '../tmux/wiring.ts';
import { confirm, useCase } from './context.ts';

const key = z.object({ key: z.string(), command: z.string(), bound: z.boolean() });

/** Adds the status segment and the keys to a tmux server, by default the running one. */
export const wireTmux = useCase(
  {
    input: z.object({ socket: z.optional(z.string()) }),
    result: z.object({ socket: z.string(), keys: z.array(key) }),
  },
  async ({ progress: { note, warn } }, input) => {
    const socket = input.socket ?? (await runningSocket());
    if (!socket)
      throw new Failure('No tmux server is running.', { hint: 'Start tmux, then run this again.' });
    const { keys } = await wire(socket, loadUserSettings(warn));
    const bound = keys
      .filter((each) => each.bound)
      .map((each) => `prefix ${each.key} runs "ad ${each.command}"`);
    note(`${["The status line shows ad's segment", ...bound].join('; ')}.`);
    for (const each of keys) if (!each.bound) warn(keyIsTaken(each));
    return { socket, keys };
  },
);

/** Wires a server that we started. The user's own is theirs to decide on, and they are asked once. */
export const offerWiring = useCase(
  { input: z.object({ socket: z.string(), started_server: z.boolean() }), result: z.void() },
  async (context, { socket, started_server }) => {
    if (!started_server && (await isWired(socket))) return;
    const choice = started_server || wiringChoice(socket, context.progress.warn);
    if (choice === false) return;
    if (choice || (await confirm(context, "Add ad's status segment and two keys to this tmux server?")))
      return void (await wireTmux(context, { socket }));
    if (context.prompts) rememberWiringChoice(socket, false);
    context.progress.note('To see your agents in the status line, run: ad tmux');
  },
);
