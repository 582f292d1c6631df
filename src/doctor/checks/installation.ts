import { chmodSync, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../../git/run.ts';
import { gh } from '../../github/calls.ts';
import { realPath } from '../../host/files.ts';
import { shipped } from '../../host/installation.ts';
import { isExecutable } from '../../host/programs.ts';
import { capture } from '../../host/run.ts';
import { isShared } from '../../setup/copies.ts';
import { isRetired } from '../../setup/retired.ts';
import { assetPath, refreshAssets, SHARED } from '../../store/installed-assets.ts';
import { ensureLauncher, launcherPath } from '../../store/launcher.ts';
import { statePath } from '../../store/paths.ts';
import { abridge, count } from '../../text/plain.ts';
import { leastVersionOf, shortfallOf, versionIn } from '../../text/versions.ts';
import { tmuxVersion } from '../../tmux/inspect.ts';
import { broken, complaintOf, type Finding, fine, note, type Repair } from '../finding.ts';
import { isInUse, runningSessions } from '../known.ts';
import { PATIENCE_MS } from '../probe.ts';

export function checkNode(): Finding {
  return judge('node', process.version);
}

export async function checkGit(): Promise<Finding> {
  return judge('git', await git('/', ['version']));
}

export async function checkTmux(): Promise<Finding> {
  return judge('tmux', await tmuxVersion());
}

/** Whether it is signed in is not asked, since that takes the network. */
export async function checkGh(): Promise<Finding> {
  const version = await gh('/', ['--version']).then(versionIn, () => undefined);
  return version ? fine(version) : note('not found; only pull requests need it');
}

function judge(program: 'node' | 'git' | 'tmux', printed: string): Finding {
  const [version, shortfall] = [versionIn(printed), shortfallOf(program, printed)];
  if (!version)
    return note(`"${printed}" names no version; ad needs ${leastVersionOf(program, '')} or newer`);
  return shortfall ? broken(shortfall) : fine(version);
}

const repair: Repair = { did: 'wrote the launcher again', run: () => chmodSync(ensureLauncher(), 0o700) };

/** What `ad whereabouts` prints: the installation and the state folder that a call has reached. */
export function whereabouts(): string {
  return `${realPath(shipped())}\n${realPath(statePath())}\n`;
}

export async function checkLauncher(): Promise<Finding> {
  if (isRetired()) return note('switched off by "ad uninstall"', { mend: 'ad setup' });
  if (!isInUse()) return note('not written yet');
  if (!existsSync(launcherPath()))
    return broken(`${launcherPath()} is missing, so hooks and keys cannot reach ad`, { repair });
  if (!isExecutable(launcherPath())) return broken(`${launcherPath()} is not executable`, { repair });
  // tmux and git may call it with a PATH that has neither Node nor ad.
  const result = await capture('/bin/sh', [launcherPath(), 'whereabouts'], {
    env: { PATH: statePath('nowhere') },
    timeout: PATIENCE_MS,
  });
  if (result.stdout === whereabouts()) return fine(`reaches ${shipped()}`);
  if (result.code === 127) return broken(`${launcherPath()} names a Node or an ad that is gone`, { repair });
  const [installation, state] = result.stdout.split('\n');
  if (result.code === 0 && state)
    return broken(`${launcherPath()} reaches ${installation} with ${state}, not this ad`, { repair });
  return broken(`${launcherPath()} does not reach this ad: ${complaintOf(result)}`, { repair });
}

const copyAgain: Repair = {
  did: 'copied the scripts and plugins again',
  run() {
    refreshAssets();
    for (const file of sharedFiles()) chmodSync(assetPath(file), statSync(shipped(file)).mode & 0o700);
  },
};

export function checkInstalledAssets(): Finding {
  const isNeeded = runningSessions().some(({ launch_id }) => launch_id !== null);
  if (isRetired() || !(existsSync(assetPath()) || isNeeded)) return note('made when an agent starts');
  const files = sharedFiles();
  const faulty = files.filter((file) => !isFaithful(file));
  if (faulty.length === 0) return fine(`${count(files.length, 'script and plugin file')} match this ad`);
  return broken(`missing or changed in ${assetPath()}: ${abridge(faulty, 3).join(', ')}`, {
    repair: copyAgain,
  });
}

function sharedFiles(): string[] {
  return SHARED.flatMap((folder) =>
    readdirSync(shipped(folder), { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  ).filter((file) => statSync(shipped(file)).isFile());
}

function isFaithful(file: string): boolean {
  const [source, copy] = [shipped(file), assetPath(file)];
  return isShared(file) && (isExecutable(copy) || !isExecutable(source));
}
