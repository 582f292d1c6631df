import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import { passesFolder } from '../../checks/records.ts';
import type { Project } from '../../config/load.ts';
import { rememberRepository } from '../../config/repositories.ts';
import { gitIsAtLeast } from '../../git/config.ts';
import type { Repository } from '../../git/repository.ts';
import { readText } from '../../host/files.ts';
import { digest } from '../../store/digest.ts';
import { ensureLauncher } from '../../store/launcher.ts';
import { withLock } from '../../store/lock.ts';
import { fillScript } from '../../store/template.ts';
import { writeAtomically } from '../../store/write.ts';
import { testsRunOn } from '../rules/test.ts';
import { declareHooks } from './config-hooks.ts';
import { placeDispatcher, removeDispatcher } from './dispatcher.ts';
import { commonHooks, hooksPaths, isDispatcher, runnerPath } from './layout.ts';
import { GATE_HOOKS } from './names.ts';
import { linkNeighbours, placeShim, removeShims } from './shims.ts';

type Installation = 'installed' | 'restored' | 'unchanged';

/** Makes git run the gates, beside whatever hooks the user has. Safe to repeat, and edits no tracked file. */
export function ensureGitHooks(project: Project): Promise<Installation> {
  const { repository, settings } = project;
  const wasInstalled = existsSync(runnerPath(repository));
  return withHooksLock(repository, async () => {
    const before = readText(runnerPath(repository));
    // `ad uninstall` had the lock first, and a mere check must not undo its work.
    if (wasInstalled && before === undefined) return 'unchanged';
    rememberRepository(repository);
    const hooks = neededHooks(project);
    const guarded = settings.gates?.strict ? guardedPatterns(project) : [];
    const runner = fillScript('git-hook.sh', {
      LAUNCHER: ensureLauncher(),
      GATED: hooks.join(' '),
      GUARDED: guarded.join(' '),
    });
    mkdirSync(passesFolder(repository), { recursive: true });
    if (before !== runner) writeAtomically(runnerPath(repository), runner, { mode: 0o644 });
    const changed = await connect(repository, hooks);
    if (before === undefined) return 'installed';
    return changed && before === runner ? 'restored' : 'unchanged';
  });
}

export function withHooksLock<T>(repository: Repository, work: () => Promise<T>): Promise<T> {
  return withLock(`hooks-${digest(repository.commonDir)}`, work);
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

/** The hooks that fire often, or that most projects do not need, are installed only when a setting asks. */
export function neededHooks(project: Project): string[] {
  const { gates } = project.settings;
  const wanted: Record<string, boolean> = {
    'pre-push': gates?.test !== false && testsRunOn(project, 'push'),
    'reference-transaction': gates?.strict === true,
  };
  return GATE_HOOKS.filter((hook) => wanted[hook] ?? true);
}

/** The branches for which the script starts Node, which then decides whether they are protected. */
function guardedPatterns({ settings, defaultBranch }: Project): string[] {
  return settings.gates?.protected ?? ['main', 'master', defaultBranch ?? ''];
}
