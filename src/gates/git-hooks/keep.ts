import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { PROJECT_FILE, type Project } from '../../config/load.ts';
import type { Repository } from '../../git/repository.ts';
import { tryGit } from '../../git/run.ts';
import { listWorktrees } from '../../git/worktrees.ts';
import { caller, homeFolder } from '../../host/caller.ts';
import { readText, stampOf } from '../../host/files.ts';
import { configHome } from '../../host/home.ts';
import { shipped } from '../../host/installation.ts';
import { statePath } from '../../store/paths.ts';
import { checkedPath, commonHooks, dispatcherFolder, runnerPath, usersHooksPath } from './layout.ts';
import { GATE_HOOKS } from './names.ts';

export function hasGitHooks(repository: Repository): boolean {
  return existsSync(runnerPath(repository));
}

/** Changes with the files that decide which hooks git runs, and which it should. */
export function hooksStamp(repository: Repository): string {
  const { commonDir, root, bare } = repository;
  const paths = [
    ...[commonHooks(repository), dispatcherFolder(repository)].flatMap((folder) =>
      GATE_HOOKS.map((hook) => join(folder, hook)),
    ),
    runnerPath(repository),
    shipped('shell', 'git-hook.sh'),
    join(commonDir, 'config'),
    caller().env.GIT_CONFIG_GLOBAL || join(homeFolder(), '.gitconfig'),
    configHome('git/config'),
    statePath('settings.toml'),
    // A bare layout's settings are on its default branch.
    bare ? join(commonDir, 'refs/heads') : join(root, PROJECT_FILE),
  ];
  return paths.map(stampOf).join();
}

/** For a caller that an agent waits on: puts displaced hooks back, and while nothing has changed runs no git. */
export async function keepGitHooks(project: Project): Promise<void> {
  const { repository } = project;
  const stamp = hooksStamp(repository);
  if (!hasGitHooks(repository) || readText(checkedPath(repository)) === stamp) return;
  const { ensureGitHooks } = await import('./install.ts');
  await ensureGitHooks(project);
  if (hooksStamp(repository) === stamp) writeFileSync(checkedPath(repository), stamp);
}

/** husky generates its hooks into an ignored folder, so in a new worktree it would silently run nothing. */
export async function carryHooksInto(repository: Repository, ...worktrees: string[]): Promise<void> {
  const path = await usersHooksPath(repository);
  if (!path || isAbsolute(path)) return;
  const lacking = worktrees.filter((worktree) => existsSync(worktree) && !existsSync(join(worktree, path)));
  if (lacking.length === 0) return;
  // A task's set-up may have been the first to install it.
  const source = (await listWorktrees(repository)).find(({ directory }) => existsSync(join(directory, path)));
  if (!source) return;
  const isIgnored = ['check-ignore', '--quiet', '--no-index', '--', join(path, 'pre-commit')];
  if ((await tryGit(source.directory, isIgnored)).code !== 0) return;
  for (const worktree of lacking)
    cpSync(join(source.directory, path), join(worktree, path), { recursive: true, verbatimSymlinks: true });
}
