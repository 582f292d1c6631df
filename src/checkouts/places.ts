import { dirname, join, resolve } from 'node:path';
import { DEFAULTS } from '../config/defaults.ts';
import type { Project } from '../config/load.ts';
import type { Repository } from '../git/repository.ts';
import { homeFolder } from '../host/caller.ts';
import { realPath, removeIfEmpty } from '../host/files.ts';
import { digest } from '../store/digest.ts';
import { withLock } from '../store/lock.ts';

/** Outside the checkout, where its tests and `git clean` would reach them. */
export function worktreesFolder({ repository, settings }: Project): string {
  const configured = (settings.worktrees?.dir ?? DEFAULTS['worktrees.dir']).replace(/^~(?=\/|$)/, () =>
    homeFolder(),
  );
  return realPath(join(resolve(repository.root, configured), repository.name));
}

/** Removes the two folders above a worktree that has gone, if it was the last thing in them. */
export function tidyAbove(directory: string): void {
  removeIfEmpty(dirname(directory));
  removeIfEmpty(dirname(dirname(directory)));
}

/** git does not take kindly to several worktrees being added or removed at once. */
export function withWorktreesLock<T>(repository: Repository, work: () => Promise<T>): Promise<T> {
  return withLock(`worktrees-${digest(repository.commonDir)}`, work);
}
