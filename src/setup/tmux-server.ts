import { forgetWiringChoice, keyIsTaken, keysOf, wire } from '../board/servers.ts';
import { loadUserSettings } from '../config/load.ts';
import type { Warn } from '../store/read.ts';
import { hasWiring, SEGMENT_COLUMNS, unwireServer, unwiringCommands } from '../tmux/wiring.ts';
import type { Change, Edit, Subject } from './changes.ts';

export function serverSubject(socket: string): Subject {
  return { id: 'tmux-server', title: `The running tmux server at ${socket}`, path: socket };
}

/** What `ad tmux` does. */
export async function serverChange(socket: string, warn: Warn): Promise<Change> {
  const { pick, next } = keysOf(loadUserSettings(warn));
  return {
    ...serverSubject(socket),
    status: (await hasWiring(socket)) ? 'in-place' : 'missing',
    apply: {
      actions: [
        `Put the segment in front of status-right, and add ${SEGMENT_COLUMNS} to status-right-length`,
        `Bind prefix ${pick} and prefix ${next} if they are free, and set four hooks that mark a pane as seen`,
      ],
      async run() {
        // The change before this one may have chosen other keys.
        const { keys } = await wire(socket, loadUserSettings(warn));
        for (const key of keys) if (!key.bound) warn(keyIsTaken(key));
      },
    },
    takeBack: await unwiring(socket),
  };
}

export async function unwiring(socket: string): Promise<Edit> {
  return {
    actions:
      (await unwiringCommands(socket)).length > 0
        ? ["Remove ad's segment, keys, hooks and options, and restore status-right-length"]
        : [],
    async run() {
      forgetWiringChoice(socket);
      await unwireServer(socket);
    },
  };
}
