import { realPath } from '../../host/files.ts';
import { statePath } from '../../store/paths.ts';
import { bindingOf, globalHooks } from '../../tmux/inspect.ts';
import { readOption } from '../../tmux/options.ts';
import { broken, type Finding, fine, warning } from '../finding.ts';
import { aboutServers, rewiring, userSettings, wiredServers } from '../known.ts';

/** Where there is no server to look at, the status line's finding says so. */
export async function checkKeys(): Promise<Finding[]> {
  return aboutServers(await wiredServers(), checkServer);
}

async function checkServer(socket: string): Promise<Finding> {
  const repair = rewiring(socket);
  const wanted = Object.entries({ pick: 'a', next: 'A', ...userSettings().tmux?.keys });
  const keys = await Promise.all(
    wanted.map(async ([command, key]) => ({ command, key, binding: await bindingOf(socket, key) })),
  );
  const taken = keys.find(({ binding }) => binding && !binding.includes('AD_CLIENT='));
  const free = keys.find(({ binding }) => !binding);
  if (free) return broken(`prefix ${free.key} is not bound`, { repair });
  const launcher = await readOption(socket, '@ad_launcher');
  if (realPath(launcher) !== realPath(statePath('bin', 'ad')))
    return broken(`they call ${launcher || 'nothing'}, which is not the launcher`, { repair });
  if (!(await globalHooks(socket)).includes('@ad_unread'))
    return broken('the tmux hooks that mark a pane as seen are gone', { repair });
  if (taken)
    return warning(
      `prefix ${taken.key} is yours. Choose another key in settings.toml: [tmux.keys] ${taken.command} = "…"`,
    );
  return fine(keys.map(({ key, command }) => `prefix ${key} runs "ad ${command}"`).join(', '));
}
