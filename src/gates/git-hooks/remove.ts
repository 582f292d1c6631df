import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { passesFolder } from '../../checks/records.ts';
import { Failure } from '../../errors.ts';
import { readConfig } from '../../git/config.ts';
import { type Repository, repositoryPath } from '../../git/repository.ts';
import { linesOf, readBytes, rewriteBytes } from '../../host/bytes.ts';
import { namesIn, removeIfEmpty } from '../../host/files.ts';
import { homeWord } from '../../host/home.ts';
import type { Warn } from '../../store/read.ts';
import { everyoneMarker } from '../scope.ts';
import { declareHooks } from './config-hooks.ts';
import { removeDispatcher } from './dispatcher.ts';
import { withHooksLock } from './install.ts';
import {
  asideFolder,
  checkedPath,
  commonHooks,
  dispatcherFolder,
  hooksPaths,
  isDispatcher,
  runnerPath,
  SIGNATURE,
} from './layout.ts';
import { ALL_HOOKS } from './names.ts';
import { exists, isOurs, isUntouchedShim, moveAside, removeShims } from './shims.ts';

/** The names under which a shim may be found, once another tool has put its own hook in its place. */
const shimNames = (hook: string): string[] => [hook, `${hook}.legacy`, `${hook}.old`];

const hooksAside = (repository: Repository): string[] =>
  namesIn(asideFolder(repository)).filter((name) => ALL_HOOKS.includes(name));

const ownFiles = (repository: Repository): string[] => [
  ...[runnerPath, checkedPath, everyoneMarker, dispatcherFolder, passesFolder].map((path) =>
    path(repository),
  ),
  ...['hooks.config', 'default-branch'].map((name) => repositoryPath(repository, name)),
];

/** What `removeGitHooks` would do. Empty if the repository has none of ours. */
export async function describeRemoval(repository: Repository): Promise<string[]> {
  const { commonDir } = repository;
  const [folder, aside] = [commonHooks(repository), asideFolder(repository)];
  const shims = ALL_HOOKS.flatMap(shimNames).filter((name) => isOurs(join(folder, name)));
  const declared = await readConfig(commonDir, '^hook\\.ad-.*\\.command$', '--local');
  const settings = [
    ...declared.map(([name]) => name.replace(/\.command$/, '')),
    ...((await hooksPaths(commonDir)).some(isDispatcher) ? ['the include of ad/hooks.config'] : []),
  ];
  const files = ownFiles(repository).filter(existsSync);
  if (shims.length + settings.length + files.length === 0) return [];
  const lists: [string, string[]][] = [
    [`Remove from ${homeWord(folder)}`, shims],
    [`Move back from ${homeWord(aside)}`, hooksAside(repository)],
    [`Remove from ${homeWord(join(commonDir, 'config'))}`, settings],
    [`Remove from ${homeWord(repositoryPath(repository))}`, files.map((path) => path.replace(/.*\//, ''))],
  ];
  return lists.flatMap(([action, names]) => (names.length > 0 ? `${action}: ${names.join(', ')}` : []));
}

/** Takes the gates out of git, however they were installed, and puts the user's hooks back. */
export function removeGitHooks(repository: Repository, warn: Warn): Promise<void> {
  return withHooksLock(repository, async () => {
    await declareHooks(repository, []);
    await removeDispatcher(repository);
    // The script must stay while anything calls it, or git would refuse every commit.
    const paths = await hooksPaths(repository.commonDir);
    if (paths.some(isDispatcher)) {
      throw new Failure(`core.hooksPath still names ${dispatcherFolder(repository)}.`, {
        hint: 'Unset it, then run: ad uninstall',
      });
    }
    rescueFromDispatcher(repository);
    const displaced = hooksAside(repository);
    removeShims(repository);
    for (const hook of ALL_HOOKS) removeStrayShims(repository, hook);
    // This time it finds no shim, and clears the folder of hooks that were moved aside.
    removeShims(repository);
    for (const path of ownFiles(repository)) rmSync(path, { recursive: true, force: true });
    removeIfEmpty(repositoryPath(repository));
    if (paths.length > 0 && displaced.length > 0)
      warn(
        `core.hooksPath keeps git from running these in ${commonHooks(repository)}: ${displaced.join(', ')}`,
      );
    const aside = asideFolder(repository);
    if (exists(aside)) warn(`Hooks of yours remain in ${aside}, because others have taken their places.`);
  });
}

/** A tool that follows `core.hooksPath` installs its hooks among ours. */
function rescueFromDispatcher(repository: Repository): void {
  const folder = dispatcherFolder(repository);
  for (const name of namesIn(folder)) if (!isOurs(join(folder, name))) moveAside(repository, folder, name);
}

/** Deals with a shim that was renamed, edited or deleted. */
function removeStrayShims(repository: Repository, hook: string): void {
  const folder = commonHooks(repository);
  const earlier = join(asideFolder(repository), hook);
  const shims = shimNames(hook)
    .map((name) => join(folder, name))
    .filter(isOurs);
  const edited = shims.filter((path) => !isUntouchedShim(repository, path, hook));
  for (const path of shims) {
    if (edited.includes(path)) keepAddedLines(path, exists(earlier) ? hook : undefined);
    else rmSync(path);
  }
  const place = shims[0] ?? join(folder, hook);
  if (edited.length === 0 && exists(earlier) && !exists(place)) renameSync(earlier, place);
}

/** What the user added to a shim goes on running, after the hook that the shim ran. */
function keepAddedLines(path: string, earlierHook: string | undefined): void {
  const call = earlierHook ? `"\${0%/*}/../hooks.before-ad/${earlierHook}" "$@" || exit\n` : '';
  const lines = linesOf(readBytes(path) ?? '').filter((line) => !line.includes(SIGNATURE));
  rewriteBytes(path, lines.map((line) => (line.includes('/ad/git-hook.sh"') ? call : line)).join(''));
}
