import type { Row } from '../board/rows.ts';
import { messageOf } from '../errors.ts';
import { adapterOf } from '../sessions/adapter-of.ts';
import { logEvent } from '../tasks/log.ts';
import { updateQueued } from '../tasks/queue/change.ts';
import { loadQueued, loadSpent, queueFolder } from '../tasks/queue/record.ts';
import { isUnattended, type Queue, type Wait } from '../tasks/queue/waits.ts';
import { oneLine } from '../text/plain.ts';
import { Jobs } from './jobs.ts';
import { log } from './log.ts';
import { notifyOfTask, type Surroundings } from './notifications/notify.ts';
import { reloading } from './reload.ts';

/** How often git is asked whether a task that others wait for has landed without us. */
const LOOK_MS = 15_000;
/** How long an agent that goes on by itself after a usage limit gets to do so. */
const OWN_PACE_MS = 3 * 60_000;
const RETRY_MS = 5 * 60_000;

/** Has queued tasks started when they are due, and agents told when their usage limit has ended. */
export class QueueRunner {
  private readonly jobs = new Jobs();
  private readonly records = reloading(queueFolder(), () => ({ items: loadQueued(log), spent: loadSpent() }));
  private isOwing = false;
  private isTelling = false;

  get hasWork(): boolean {
    return this.isOwing || this.isTelling || this.jobs.isBusy;
  }

  queue(settings: Queue['settings']): Queue {
    return { ...this.records(), settings };
  }

  look(rows: Row[], surroundings: Surroundings): void {
    const waits = rows.flatMap(({ wait }) => wait ?? []);
    // What waits for another task is woken by whatever happens to that.
    this.isOwing = waits.some(({ needsUser, after }) => !needsUser && after.length === 0);
    if (waits.some(({ isDue }) => isDue)) this.jobs.start({ kind: 'queue', subject: 'all' });
    else {
      const occasion = this.occasionToLook(rows);
      if (occasion) this.jobs.start({ kind: 'queue', subject: 'all', occasion });
    }

    const limited = rows.filter(
      ({ task, session }) => session?.resumes_at && isUnattended(task) && !task?.on_host?.offline_since,
    );
    for (const { key, session } of limited) {
      const late =
        Date.now() -
        Date.parse(session?.resumes_at ?? '') -
        (session && adapterOf(session)?.outwaitsLimit ? OWN_PACE_MS : 0);
      if (late >= 0)
        this.jobs.start({
          kind: 'continue',
          subject: key,
          occasion: `${session?.resumes_at} ${Math.floor(late / RETRY_MS)}`,
        });
    }
    this.jobs.keepOnly(new Set(['all', ...limited.map(({ key }) => key)]));
    if (!this.isTelling)
      void this.announce(
        waits.filter((wait) => wait.needsUser && wait.queued.notified !== wait.reason),
        surroundings,
      );
  }

  /** Changes whenever a start may have been cut off, or a task that others wait for may have landed or gone. */
  private occasionToLook(rows: Row[]): string | undefined {
    const { items } = this.records();
    if (items.length === 0) return undefined;
    const byKey = new Map(rows.map((row) => [row.key, row]));
    const begun = items.filter(
      ({ task, problem, needs_restore }) => !byKey.get(task.id)?.wait && !problem && !needs_restore,
    );
    const awaited = [...new Map(items.flatMap(({ after }) => after.map((each) => [each.id, each]))).values()];
    const news = awaited.flatMap(({ id, lost }) => {
      const row = byKey.get(id);
      if (!row) return lost ? [] : `${id} gone`;
      if (lost || row.task?.landed || row.task?.beaten_by) return `${id} changed`;
      return row.wait || row.group === 'RUNNING' ? [] : `${id} ${row.state}`;
    });
    const all = [...begun.map(({ task }) => task.id), ...news];
    return all.length > 0 ? [...all, Math.floor(Date.now() / LOOK_MS)].join() : undefined;
  }

  /** Each is marked as told before it is, and those with one cause are told together. */
  private async announce(waits: Wait[], surroundings: Surroundings): Promise<void> {
    this.isTelling = waits.length > 0;
    try {
      for (const { queued, reason } of waits) {
        await updateQueued(queued.task, () => ({ notified: reason }));
        logEvent(queued.task, { type: 'stuck', reason: oneLine(reason, 120) });
      }
      for (const [reason, { queued }] of new Map(waits.toReversed().map((wait) => [wait.reason, wait]))) {
        const name = oneLine(queued.task.name);
        const notice = {
          name,
          state: 'error',
          title: `${name} cannot start`,
          reason: oneLine(reason),
          urgent: true,
        };
        await notifyOfTask(queued.task, notice, surroundings);
      }
    } catch (error) {
      log(`Could not tell of a queued task: ${messageOf(error)}`);
    }
    this.isTelling = false;
  }
}
