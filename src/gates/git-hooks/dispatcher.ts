import { appendFileSync, existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Repository, repositoryPath } from '../../git/repository.ts';
import { git, tryGit } from '../../git/run.ts';
import { readText } from '../../host/files.ts';
import { commonHooks, dispatcherFolder, hooksPaths, isDispatcher } from './layout.ts';
import { ALL_HOOKS, HOOKS_THAT_CHANGE_GIT } from './names.ts';
import { placeShim } from './shims.ts';

const INCLUDED = 'ad/hooks.config';

/**
 * Points git at a folder of ours that forwards every hook. The user's `core.hooksPath` keeps its value:
 * ours comes from a file included after it. True if anything had to change.
 */
export async function placeDispatcher(repository: Repository, paths: string[]): Promise<boolean> {
  const folder = dispatcherFolder(repository);
  const earlier = resolve(
    repository.root,
    paths.findLast((path) => !isDispatcher(path)) ?? commonHooks(repository),
  );
  const forwarded = ALL_HOOKS.filter(
    (hook) => !HOOKS_THAT_CHANGE_GIT.includes(hook) || existsSync(join(earlier, hook)),
  );
  const placed = forwarded.filter((hook) => placeShim(repository, folder, hook));
  if (paths.at(-1) === folder) return placed.length > 0;

  await git(repository.commonDir, [
    'config',
    '--file',
    repositoryPath(repository, 'hooks.config'),
    'core.hooksPath',
    folder,
  ]);
  if ((await hooksPaths(repository.commonDir)).at(-1) === folder) return true;
  await removeDispatcher(repository);
  // `git config --add` would put it in an existing section, which may come before the user's value.
  const config = join(repository.commonDir, 'config');
  appendFileSync(config, `${readText(config)?.endsWith('\n') ? '' : '\n'}[include]\n\tpath = ${INCLUDED}\n`);
  return true;
}

export async function removeDispatcher(repository: Repository): Promise<void> {
  await tryGit(repository.commonDir, [
    'config',
    '--local',
    '--fixed-value',
    '--unset-all',
    'include.path',
    INCLUDED,
  ]);
}
