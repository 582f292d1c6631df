import { homedir } from 'node:os';
import { join } from 'node:path';
import { loadProject, PROJECT_FILE } from '../config/load.ts';
import { messageOf } from '../errors.ts';
import { commonHooks, dispatcherFolder, runnerPath } from '../gates/git-hooks/layout.ts';
import { GATE_HOOKS } from '../gates/git-hooks/names.ts';
import type { Repository } from '../git/repository.ts';
import { isAlive, type Session } from '../sessions/record.ts';
import { statePath } from '../store/paths.ts';
import { restoreHooks } from '../tasks/hooks.ts';
import type { Task } from '../tasks/record.ts';
import { log } from './log.ts';
import { stampOf } from './reload.ts';

/** Keeps the gates installed in repositories where a task is at work. While nothing changes it starts no process. */
export class HookKeeper {
  private readonly stamps = new Map<string, { seen: string; checked?: string }>();
  private busy = false;

  /** Never rejects, so that a round need not wait for it. */
  async keep(tasks: Task[], sessions: Session[]): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    const live = new Set(sessions.filter(isAlive).map((session) => session.task_id));
    const repositories = new Map(
      tasks.filter(({ id }) => live.has(id)).map(({ repository }) => [repository.commonDir, repository]),
    );
    for (const repository of repositories.values()) {
      await this.check(repository).catch((error) =>
        log(`Could not check the git hooks of ${repository.name}: ${messageOf(error)}`),
      );
    }
    this.busy = false;
  }

  private async check(repository: Repository): Promise<void> {
    const stamp = decidingPaths(repository).map(stampOf).join();
    const { seen, checked } = this.stamps.get(repository.commonDir) ?? {};
    // A round without a change means that whatever was installing its hooks has finished.
    const isDue = stamp === seen && stamp !== checked;
    this.stamps.set(repository.commonDir, { seen: stamp, checked: isDue ? stamp : checked });
    if (!isDue) return;
    await restoreHooks(await loadProject(repository, log), (note) => log(`${repository.name}: ${note}`));
  }
}

/** What decides which hooks git runs, and which it should. */
function decidingPaths(repository: Repository): string[] {
  const { commonDir, root, bare } = repository;
  const { GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME } = process.env;
  return [
    ...[commonHooks(repository), dispatcherFolder(repository)].flatMap((folder) =>
      GATE_HOOKS.map((hook) => join(folder, hook)),
    ),
    runnerPath(repository),
    join(commonDir, 'config'),
    GIT_CONFIG_GLOBAL || join(homedir(), '.gitconfig'),
    join(XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/config'),
    statePath('settings.toml'),
    // A bare layout's settings are on its default branch.
    bare ? join(commonDir, 'refs/heads') : join(root, PROJECT_FILE),
  ];
}
