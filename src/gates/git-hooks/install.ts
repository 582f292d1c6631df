import { cpSync, existsSync, lstatSync, mkdirSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { Project } from '../../config/load.ts';
import { gitIsAtLeast } from '../../git/config.ts';
import type { Repository } from '../../git/repository.ts';
import { tryGit } from '../../git/run.ts';
import { readText } from '../../host/files.ts';
import { digest } from '../../store/digest.ts';
import { ensureLauncher } from '../../store/launcher.ts';
import { withLock } from '../../store/lock.ts';
import { fillScript } from '../../store/template.ts';
import { writeAtomically } from '../../store/write.ts';
import { passesFolder } from '../tests/passes.ts';
import { declareHooks } from './config-hooks.ts';
import { placeDispatcher, removeDispatcher } from './dispatcher.ts';
import { commonHooks, hooksPaths, isDispatcher, runnerPath } from './layout.ts';
import { linkNeighbours, placeShim, removeShims } from './shims.ts';

export type Installation = 'installed' | 'restored' | 'unchanged';

const GATED = ['pre-commit', 'commit-msg'];

/** Makes git run the gates, beside whatever hooks the user has. Safe to repeat, and edits no tracked file. */
export function ensureGitHooks({ repository }: Project): Promise<Installation> {
  return withLock(`hooks-${digest(repository.commonDir)}`, async () => {
    const before = readText(runnerPath(repository));
    const runner = fillScript('git-hook.sh', { LAUNCHER: ensureLauncher(), GATED: GATED.join(' ') });
    mkdirSync(passesFolder(repository), { recursive: true });
    if (before !== runner) writeAtomically(runnerPath(repository), runner, { mode: 0o644 });
    const changed = await connect(repository, GATED);
    if (before === undefined) return 'installed';
    return changed && before === runner ? 'restored' : 'unchanged';
  });
}

async function connect(repository: Repository, hooks: string[]): Promise<boolean> {
  const [paths, hasConfigHooks] = await Promise.all([hooksPaths(repository.commonDir), gitIsAtLeast(2, 54)]);
  // A linked hooks folder is usually a tracked one.
  const isLinked = lstatSync(commonHooks(repository), { throwIfNoEntry: false })?.isSymbolicLink();
  if (!hasConfigHooks && (isLinked || !paths.every(isDispatcher))) {
    removeShims(repository);
    return placeDispatcher(repository, paths);
  }
  if (paths.some(isDispatcher)) await removeDispatcher(repository);
  removeShims(repository, hasConfigHooks ? [] : hooks);
  if (hasConfigHooks) return declareHooks(repository, hooks);
  linkNeighbours(repository);
  return hooks.filter((hook) => placeShim(repository, commonHooks(repository), hook)).length > 0;
}

/** husky generates its hooks into an ignored folder, so in a new worktree it would silently run nothing. */
export async function carryHooksInto(repository: Repository, worktree: string): Promise<void> {
  const path = (await hooksPaths(repository.commonDir)).findLast((each) => !isDispatcher(each));
  if (!path || isAbsolute(path) || existsSync(join(worktree, path))) return;
  const original = join(repository.root, path);
  if (!existsSync(original) || !existsSync(worktree)) return;
  const { code } = await tryGit(repository.root, [
    'check-ignore',
    '--quiet',
    '--no-index',
    '--',
    join(path, 'pre-commit'),
  ]);
  if (code === 0) cpSync(original, join(worktree, path), { recursive: true, verbatimSymlinks: true });
}
