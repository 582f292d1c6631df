import { delimiter } from 'node:path';
import { ADAPTERS } from '../../agents/registry.ts';
import { withoutRepositoryVariables } from '../../git/run.ts';
import { caller } from '../../host/caller.ts';
import { statePath } from '../../store/paths.ts';

/** Variables that describe the caller's own terminal, task or package script, not the new pane. */
const NOT_INHERITED =
  /^(TMUX|TMUX_PANE|TERM|TERM_PROGRAM(_VERSION)?|TERMINFO|COLUMNS|LINES|PWD|OLDPWD|SHLVL|_|INIT_CWD|npm_\w+|AD_(LAUNCH|TASK|WORKTREE|PORT|SOCKET|CLIENT))$/;

/** The pane runs no start-up files, so it gets what the caller's shell had: keys, version managers and all. */
export function inheritedEnvironment(): Record<string, string> {
  const isPassedOn = (name: string) =>
    /^[A-Za-z_]\w*$/.test(name) &&
    !NOT_INHERITED.test(name) &&
    !ADAPTERS.some((adapter) => adapter.ownVariables?.test(name));
  const kept = Object.entries(withoutRepositoryVariables(caller().env)).filter(([name]) => isPassedOn(name));
  // Skills call `ad`, which need not be installed globally.
  const path = new Set([...(caller().env.PATH ?? '').split(delimiter), statePath('bin')]);
  return {
    ...Object.fromEntries(kept.map(([name, value]) => [name, value ?? ''])),
    PATH: [...path].join(delimiter),
    AGENT_DASHBOARD_DIR: statePath(),
  };
}
