import { join } from 'node:path';
import { readConfig } from '../../git/config.ts';
import { type Repository, repositoryPath } from '../../git/repository.ts';

/** Every file of ours among git's hooks says this. */
export const SIGNATURE = 'Written by agent-dashboard';

export const commonHooks = (repository: Repository): string => join(repository.commonDir, 'hooks');
/** As deep as `hooks`, so that a hook moved here still finds what it names by a relative path. */
export const asideFolder = (repository: Repository): string => join(repository.commonDir, 'hooks.before-ad');
export const dispatcherFolder = (repository: Repository): string => repositoryPath(repository, 'hooks');
export const runnerPath = (repository: Repository): string => repositoryPath(repository, 'git-hook.sh');
/** Holds the stamp that the hooks had when they were last found in order. */
export const checkedPath = (repository: Repository): string => repositoryPath(repository, 'checked');

/** The values of `core.hooksPath` that apply in a directory, the one in force last. */
export async function hooksPaths(directory: string): Promise<string[]> {
  return (await readConfig(directory, '^core\\.hookspath$', '--type=path')).map(([, value]) => value);
}

export function isDispatcher(path: string | undefined): boolean {
  return path?.endsWith('/ad/hooks') ?? false;
}

/** The `core.hooksPath` that would be in force without our dispatcher. */
export async function usersHooksPath({ commonDir }: Repository): Promise<string | undefined> {
  return (await hooksPaths(commonDir)).findLast((each) => !isDispatcher(each));
}
