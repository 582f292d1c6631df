import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { keyIsTaken, keysOf } from '../../board/servers.ts';
import { loadUserSettings, PROJECT_FILE } from '../../config/load.ts';
import { parseSettings } from '../../config/parse.ts';
import { filesOfBase } from '../../config/project-files.ts';
import { readBranchNames } from '../../git/branches.ts';
import { realPath } from '../../host/files.ts';
import { applyChange, type Change, loadChanges } from '../../setup/changes.ts';
import { launcherPath } from '../../store/launcher.ts';
import { statePath } from '../../store/paths.ts';
import type { Warn } from '../../store/read.ts';
import { globalHooks } from '../../tmux/inspect.ts';
import { readOption } from '../../tmux/options.ts';
import { prefixBindings } from '../../tmux/wiring.ts';
import { about, broken, type Finding, fine, note, warning } from '../finding.ts';
import { aboutServers, knownRepositories, rewiring, userSettings, wiredServers } from '../known.ts';

export async function checkSettings(): Promise<Finding[]> {
  const own = statePath('settings.toml');
  const findings = existsSync(own) ? [await about('yours', () => tryReading(own, loadUserSettings))] : [];
  for (const repository of await knownRepositories()) {
    const file = join(repository.root, PROJECT_FILE);
    const text = await filesOfBase(repository, await readBranchNames(repository))(PROJECT_FILE);
    if (text !== undefined)
      findings.push(
        await about(repository.name, () => tryReading(file, (warn) => parseSettings(text, file, warn))),
      );
  }
  return findings.length > 0 ? findings : [fine('there are none, so the defaults apply')];
}

function tryReading(file: string, read: (warn: Warn) => unknown): Finding {
  const warnings: string[] = [];
  read((message) => warnings.push(message));
  return warnings.length > 0 ? warning(warnings.join(' ')) : fine(`${file} is valid`);
}

/** What the user never agreed to is only mentioned. What they did agree to is kept working. */
export async function checkSetup(): Promise<Finding[]> {
  const unreadable: Finding[] = [];
  const all = await loadChanges(
    (message) => message.startsWith('Skipped') && unreadable.push(warning(message)),
  );
  // The keys and the status line say more of the running server.
  const changes = all.filter(({ id }) => id !== 'tmux-server');
  const having = (...statuses: Change['status'][]) =>
    changes.filter(({ status }) => statuses.includes(status));
  const listed = (some: Change[]) => some.map(({ id }) => id).join(', ');
  const [made, missing] = [having('in-place', 'by-hand'), having('missing')];
  return [
    ...(made.length > 0 ? [fine(`in place: ${listed(made)}`)] : []),
    ...having('outdated').map(judgeOutdated),
    ...unreadable,
    ...(missing.length > 0
      ? [note(`optional, and not set up: ${listed(missing)}`, { mend: 'ad setup' })]
      : []),
  ];
}

function judgeOutdated(change: Change): Finding {
  const { id, path } = change;
  const repair = { did: `renewed ${path}`, run: () => applyChange(change) };
  const finding = existsSync(path)
    ? warning(`${path} is out of date`, { repair })
    : broken(`${path} leads nowhere`, { repair });
  return { subject: id, ...finding };
}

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
