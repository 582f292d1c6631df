import { messageOf } from '../errors.ts';
import { isBusy, type Session } from '../sessions/record.ts';
import { catchUp, isBehind } from '../tasks/checkpoints/take.ts';
import type { Task } from '../tasks/record.ts';
import { log } from './log.ts';

const AT_ONCE = 4;

/** Takes a task's checkpoints as its turns begin and end. */
export class Checkpointer {
  /** For each task, how its sessions stood when it was last looked at. */
  private readonly looked = new Map<string, string>();
  private readonly atWork = new Set<string>();
  private latest: [Task[], Session[]] = [[], []];

  get hasWork(): boolean {
    return this.atWork.size > 0;
  }

  keep(tasks: Task[], sessions: Session[]): void {
    this.latest = [tasks, sessions];
    const byTask = new Map(tasks.map(({ id }): [string | null, Session[]] => [id, []]));
    for (const session of sessions) byTask.get(session.task_id)?.push(session);
    for (const id of this.looked.keys()) if (!byTask.has(id)) this.looked.delete(id);
    for (const task of tasks) {
      const own = byTask.get(task.id) ?? [];
      const standing = own.map((each) => [each.turns, each.turn_began_at, isBusy(each)]).join();
      if (this.looked.get(task.id) === standing || this.atWork.has(task.id) || this.atWork.size >= AT_ONCE)
        continue;
      this.looked.set(task.id, standing);
      if (task.host || !isBehind(task, own)) continue;
      this.atWork.add(task.id);
      void catchUp(task, own)
        .catch((error) => log(`Could not take a checkpoint of ${task.name}: ${messageOf(error)}`))
        .then(() => {
          this.atWork.delete(task.id);
          setImmediate(() => this.keep(...this.latest));
        });
    }
  }
}
