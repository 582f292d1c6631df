import { keyIsTaken, keysOf } from '../../board/servers.ts';
import { realPath } from '../../host/files.ts';
import { launcherPath } from '../../store/launcher.ts';
import { globalHooks } from '../../tmux/inspect.ts';
import { readOption } from '../../tmux/options.ts';
import { prefixBindings } from '../../tmux/wiring.ts';
import { broken, type Finding, fine, warning } from '../finding.ts';
import { aboutServers, rewiring, userSettings, wiredServers } from '../known.ts';

/** Where there is no server to look at, the status line's finding says so. */
export async function checkKeys(): Promise<Finding[]> {
  return aboutServers(await wiredServers(), checkServer);
}

async function checkServer(socket: string): Promise<Finding> {
  const repair = rewiring(socket);
  const bindings = await prefixBindings(socket);
  const keys = (['pick', 'next'] as const).map((command) => {
    const key = keysOf(userSettings())[command];
    return { command, key, binding: bindings.find((each) => each.key === key) };
  });
  const taken = keys.find(({ binding }) => binding?.ours === false);
  const free = keys.find(({ binding }) => !binding);
  if (free) return broken(`prefix ${free.key} is not bound`, { repair });
  const launcher = await readOption(socket, '@ad_launcher');
  if (realPath(launcher) !== realPath(launcherPath()))
    return broken(`they call ${launcher || 'nothing'}, which is not the launcher`, { repair });
  if (!(await globalHooks(socket)).includes('@ad_unread'))
    return broken('the tmux hooks that mark a pane as seen are gone', { repair });
  if (taken) return warning(keyIsTaken({ ...taken, bound: false }));
  return fine(keys.map(({ key, command }) => `prefix ${key} runs "ad ${command}"`).join(', '));
}
