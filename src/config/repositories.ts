import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import type { Repository } from '../git/repository.ts';
import { statePath } from '../store/paths.ts';
import { loadRecords, type Warn } from '../store/read.ts';
import { changedPaths, rememberOriginal, restoreOriginal } from './install-manifest.ts';

const CHANGE = 'repository';
/** What `ad` may add to in a git folder. */
const CHANGED = ['config', 'hooks'];

/** Call it before changing a repository, so that `ad uninstall` finds it from anywhere. */
export function rememberRepository({ commonDir }: Repository): void {
  for (const name of CHANGED) rememberOriginal(CHANGE, join(commonDir, name));
}

export function forgetRepository({ commonDir }: Repository): void {
  for (const name of CHANGED) restoreOriginal(join(commonDir, name));
}

/** The git folders that `ad` has changed. Release 0.1.0 kept no list, so those with an accepted command count too. */
export function rememberedRepositories(warn: Warn): string[] {
  const trusted = loadRecords(statePath('trust'), z.object({ repository: z.string() }), warn);
  return [...changedPaths(CHANGE).map(dirname), ...trusted.map(({ repository }) => repository)];
}
