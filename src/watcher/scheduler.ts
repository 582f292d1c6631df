import { existsSync } from 'node:fs';
import { messageOf } from '../errors.ts';
import { readStatus } from '../git/status.ts';
import { isBusy, type Session } from '../sessions/record.ts';
import { isDue, isLanding, isUnhindered } from '../tasks/landing/auto.ts';
import { updateAuto } from '../tasks/landing/auto-steps.ts';
import { childrenOf, parentOf } from '../tasks/landing/stacks.ts';
import type { Task } from '../tasks/record.ts';
import { baseTips } from '../tasks/worktree-state.ts';
import { oneLine } from '../text/plain.ts';
import { Jobs } from './jobs.ts';
import { log } from './log.ts';
import { notifyOfTask, projectOf, type Surroundings } from './notifications/notify.ts';

/** How often git is asked whether a task that has yet to be moved is clean. */
const LOOK_MS = 3000;
/** A move that has failed is tried again this often, or when the task has new commits. */
const RETRY_MS = 5 * 60_000;

/** Decides which background work is due. It keeps nothing that a new watcher cannot tell from the records. */
export class Scheduler {
  private readonly jobs = new Jobs();
  /** For each task, the turn that was last looked at, and whether the settings want tests after it. */
  private readonly turns = new Map<string, { turn: string; isTested: boolean }>();
  private lookedAt = Number.NEGATIVE_INFINITY;
  private isLooking = false;
  private isOwing = false;

  get hasWork(): boolean {
    return this.isOwing || this.isLooking || this.jobs.isBusy;
  }

  /** Never rejects, so that a round need not wait for it. */
  async schedule(sessions: Session[], surroundings: Surroundings): Promise<void> {
    const { tasks } = surroundings;
    this.isOwing = tasks.some((task) => isUnhindered(task, tasks, sessions));
    for (const task of tasks) {
      if (task.auto?.via !== 'pr') this.jobs.cancel('pr', task.id);
      if (!isDue(task, tasks, sessions)) continue;
      const { via } = task.auto;
      this.jobs.start({ kind: via, subject: via === 'pr' ? task.id : task.repository.commonDir });
    }
    const busy = new Set(sessions.filter(isBusy).map(({ task_id }) => task_id));
    // Its files are changing, so a verdict would be on none of them.
    for (const { id } of tasks) if (busy.has(id)) this.jobs.cancel('test', id);
    const subjects = new Set(tasks.flatMap(({ id, repository }) => [id, repository.commonDir]));
    this.jobs.keepOnly(subjects);
    for (const id of this.turns.keys()) if (!subjects.has(id)) this.turns.delete(id);

    if (this.isLooking) return;
    const idle = tasks.filter(({ id }) => !busy.has(id));
    const looks = [
      ...tasks
        .filter(({ auto }) => auto?.step === 'stopped' && !auto.notified)
        .map((task) => () => announceStop(task, surroundings)),
      ...this.toRestack(idle, tasks).map((task) => () => this.restack(task, parentOf(task, tasks))),
      ...this.test(idle, sessions),
    ];
    this.isLooking = looks.length > 0;
    for (const look of looks)
      await look().catch((error) => log(`Could not start background work: ${messageOf(error)}`));
    this.isLooking = false;
  }

  private toRestack(idle: Task[], tasks: Task[]): Task[] {
    if (performance.now() - this.lookedAt < LOOK_MS) return [];
    const merged = tasks.filter(({ pull_request }) => pull_request?.state === 'merged');
    const orphans = merged.flatMap((parent) => childrenOf(parent, tasks));
    // Its parent may land without us, and nothing but the base would show that.
    const waitsForParent = (task: Task) => {
      const parent = isLanding(task) && parentOf(task, tasks);
      return parent && !isLanding(parent);
    };
    return idle.filter((task) => task.restack_onto || orphans.includes(task) || waitsForParent(task));
  }

  private async restack(
    { id, directory, restack_onto, repository }: Task,
    parent: Task | undefined,
  ): Promise<void> {
    const status = await readStatus(directory).catch(() => undefined);
    this.lookedAt = performance.now();
    if (!status || (restack_onto && status.lines.length > 0)) return;
    const bases = parent && !restack_onto && existsSync(repository.commonDir) ? await baseTips(parent) : [];
    const occasion = [status.head, restack_onto, ...bases, Math.floor(Date.now() / RETRY_MS)].join(' ');
    this.jobs.start({ kind: 'restack', subject: id, occasion });
  }

  /** Starts the tests that are due, and returns a look at the settings for each turn that is new. */
  private test(idle: Task[], sessions: Session[]): (() => Promise<void>)[] {
    const turnsOf = new Map<string | null, string>();
    for (const { task_id, turns } of sessions)
      if (turns > 0) turnsOf.set(task_id, `${turnsOf.get(task_id) ?? ''} ${turns}`);
    return idle.flatMap((task) => {
      const turn = turnsOf.get(task.id);
      // A landing tests its task anyway, and a fork's code is run only when the user says so.
      if (!turn || task.fork || task.host || isLanding(task)) return [];
      const start = () => {
        if (this.turns.get(task.id)?.isTested)
          this.jobs.start({ kind: 'test', subject: task.id, occasion: turn });
      };
      const readSettings = async () => {
        const isTested = (await projectOf(task))?.settings.test?.on?.includes('turn') ?? false;
        this.turns.set(task.id, { turn, isTested });
        start();
      };
      if (this.turns.get(task.id)?.turn !== turn) return [readSettings];
      start();
      return [];
    });
  }
}

/** It is marked as told before it is, so that a watcher which is killed never tells it twice. */
async function announceStop(task: Task, surroundings: Surroundings): Promise<void> {
  if (!(await updateAuto(task, { notified: true }))) return;
  const [name, reason] = [oneLine(task.name), oneLine(task.auto?.reason ?? '')];
  await notifyOfTask(
    task,
    { name, state: 'stopped', title: `${name} cannot land`, reason, urgent: true },
    surroundings,
  );
}
