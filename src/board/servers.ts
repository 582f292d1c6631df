import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { DEFAULTS } from '../config/defaults.ts';
import type { Settings } from '../config/schema.ts';
import { tellWatcher } from '../sessions/inbox/wake.ts';
import { digest } from '../store/digest.ts';
import { ensureLauncher } from '../store/launcher.ts';
import { withLock } from '../store/lock.ts';
import { statePath } from '../store/paths.ts';
import { loadRecord, loadRecords, type Warn } from '../store/read.ts';
import { saveRecord } from '../store/write.ts';
import { type Keys, type Wiring, wireServer } from '../tmux/wiring.ts';

export const serversFolder = (): string => statePath('servers');

const serverSchema = z.object({ schema_version: z.literal(1), socket: z.string(), wired: z.boolean() });

function serverPath(socket: string): string {
  return statePath('servers', `${digest(socket)}.json`);
}

/** Whether the user wanted `ad` in this tmux server; nothing if they have not been asked. */
export function wiringChoice(socket: string, warn: Warn): boolean | undefined {
  return loadRecord(serverPath(socket), serverSchema, warn)?.wired;
}

export function rememberWiringChoice(socket: string, wired: boolean): void {
  const record: z.infer<typeof serverSchema> = { schema_version: 1, socket, wired };
  saveRecord(serverPath(socket), record);
}

/** The servers that show the segment, whether or not a session runs on them. */
export function wiredSockets(warn: Warn): string[] {
  return loadRecords(serversFolder(), serverSchema, warn).flatMap(({ socket, wired }) =>
    wired ? socket : [],
  );
}

export function keyIsTaken({ key, command }: Wiring['keys'][number]): string {
  return `prefix ${key} is yours and was left alone. Let "ad setup" find a free one, or choose one in settings.toml: [tmux.keys] ${command} = "…"`;
}

/** The user is asked again before this server is next wired. */
export function forgetWiringChoice(socket: string): void {
  rmSync(serverPath(socket), { force: true });
}

export function keysOf(settings: Settings): Keys {
  return { ...DEFAULTS['tmux.keys'], ...settings.tmux?.keys };
}

export async function wire(socket: string, settings: Settings): Promise<Wiring> {
  // A server that `ad new` starts is wired by it and by the line in tmux's configuration at once.
  const wiring = await withLock(`wiring-${digest(socket)}`, () =>
    wireServer(socket, ensureLauncher(), keysOf(settings)),
  );
  rememberWiringChoice(socket, true);
  tellWatcher();
  return wiring;
}
