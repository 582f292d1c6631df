import { cpSync, existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { Repository } from '../../git/repository.ts';
import { tryGit } from '../../git/run.ts';
import { listWorktrees } from '../../git/worktrees.ts';
import { hooksPaths, isDispatcher } from './layout.ts';

/** husky generates its hooks into an ignored folder, so in a new worktree it would silently run nothing. */
export async function carryHooksInto(repository: Repository, worktree: string): Promise<void> {
  const path = (await hooksPaths(repository.commonDir)).findLast((each) => !isDispatcher(each));
  if (!path || isAbsolute(path) || existsSync(join(worktree, path)) || !existsSync(worktree)) return;
  // A task's set-up may have been the first to install it.
  const source = (await listWorktrees(repository)).find(({ directory }) => existsSync(join(directory, path)));
  if (!source) return;
  const isIgnored = ['check-ignore', '--quiet', '--no-index', '--', join(path, 'pre-commit')];
  if ((await tryGit(source.directory, isIgnored)).code !== 0) return;
  cpSync(join(source.directory, path), join(worktree, path), { recursive: true, verbatimSymlinks: true });
}
