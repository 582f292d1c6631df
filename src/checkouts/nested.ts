import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Repository } from '../git/repository.ts';
import { gitFolderOf } from '../git/worktrees.ts';
import { isWithin, realPath, walk } from '../host/files.ts';
import { registeredWorktrees } from './erase.ts';
import { hasRebuildableName } from './rebuildable.ts';

export interface NestedWorktree {
  directory: string;
  gitDir: string;
}

/** The repository's linked worktrees inside a folder, such as an agent makes for its helpers. They may have gone. */
export function innerWorktrees(repository: Repository, folder: string): NestedWorktree[] {
  return registeredWorktrees(repository).flatMap(({ gitDir, gitFile }) => {
    const directory = gitFile && dirname(gitFile);
    return directory && directory !== folder && isWithin(directory, folder) ? { directory, gitDir } : [];
  });
}

/** The linked worktrees of other repositories inside a folder, which may have been moved. */
export function foreignWorktrees(
  { commonDir }: Repository,
  folder: string,
  movedFrom = folder,
): NestedWorktree[] {
  const found: NestedWorktree[] = [];
  walk(folder, '.', (path, stats) => {
    const inner = basename(path) === '.git' && stats.isFile() && dirname(path);
    const gitDir = inner && gitFolderOf(join(folder, inner), join(movedFrom, inner));
    if (gitDir && existsSync(join(gitDir, 'commondir')) && !isWithin(realPath(gitDir), commonDir))
      found.push({ directory: join(folder, inner), gitDir });
    return basename(path) !== '.git' && !hasRebuildableName(path);
  });
  return found;
}
