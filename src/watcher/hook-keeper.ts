import { loadProject } from '../config/load.ts';
import { messageOf } from '../errors.ts';
import { hooksStamp } from '../gates/git-hooks/keep.ts';
import type { Repository } from '../git/repository.ts';
import { isAlive, type Session } from '../sessions/record.ts';
import { restoreHooks } from '../tasks/hooks.ts';
import type { Task } from '../tasks/record.ts';
import { log } from './log.ts';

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
    const stamp = hooksStamp(repository);
    const { seen, checked } = this.stamps.get(repository.commonDir) ?? {};
    // A round without a change means that whatever was installing its hooks has finished.
    const isDue = stamp === seen && stamp !== checked;
    this.stamps.set(repository.commonDir, { seen: stamp, checked: isDue ? stamp : checked });
    if (!isDue) return;
    await restoreHooks(await loadProject(repository, log), (note) => log(`${repository.name}: ${note}`));
  }
}
