import { tellWatcher } from '../../sessions/inbox/wake.ts';
import { withLock } from '../../store/lock.ts';
import { readLog } from '../../store/log.ts';
import { requireFreeBranch, requireUnusedName } from '../../tasks/creation/plan.ts';
import { logEvent } from '../../tasks/log.ts';
import { updateQueued } from '../../tasks/queue/change.ts';
import { environmentOf, leaveEnvironment } from '../../tasks/queue/environment.ts';
import { noteQueued } from '../../tasks/queue/list.ts';
import { loadQueued, putBack, type Queued, savePrompt, saveQueued } from '../../tasks/queue/record.ts';
import { loadTasks, type Task } from '../../tasks/record.ts';
import { oneLine } from '../../text/plain.ts';
import type { OpenedWindow } from '../../tmux/windows.ts';
import type { PlannedWish } from '../new.ts';

/** Records the tasks, for the watcher to start. Returns the window that it has opened to keep tmux running, if any. */
export async function enqueue(wishes: PlannedWish[], after: Task[]): Promise<OpenedWindow | undefined> {
  const [first] = wishes;
  if (!first) return undefined;
  const { project, existing } = first.ground;
  if (!existing && !first.item) await requireFreeBranch(project.repository, first.task.branch);
  const { opened, ...environment } = await leaveEnvironment(first.task);
  const limits = { ...project.own.queue, day_usd: project.own.budget?.day_usd };
  await withLock('tasks', async () => {
    const [tasks, queued] = [loadTasks(() => {}), loadQueued(() => {})];
    for (const { task } of wishes) requireUnusedName(task, tasks, queued);
    // Their times are their order.
    const start = Math.max(Date.now(), Date.parse(queued.at(-1)?.task.created_at ?? '') + 1 || 0);
    for (const [at, { task: draft, order, prompt, item }] of wishes.entries()) {
      const created_at = new Date(start + at).toISOString();
      const task = { ...draft, created_at, queued_at: created_at };
      if (prompt) savePrompt(task, prompt);
      const waits = { after: after.map(({ id, name }) => ({ id, name })), follows: after.length > 0 };
      saveQueued({
        schema_version: 1,
        task,
        order,
        title: prompt ? oneLine(prompt, 120) : null,
        ...waits,
        limits,
        environment,
        item,
      });
      if (item) noteQueued(item);
      logEvent(task, { type: 'queued' });
    }
  });
  tellWatcher();
  return opened;
}

/** Whether the last task of that name has landed and gone. */
export function hasJustLanded(name: string): boolean {
  const events = readLog().filter(({ task, repo }) => name === task || name === `${repo}/${task}`);
  return events.some(({ type, task_id }) => type === 'landed' && task_id === events.at(-1)?.task_id);
}

/** Brings back one that was removed before it had started. It gets the caller's environment, and its old place. */
export async function requeue(queued: Queued): Promise<void> {
  const { opened: _, ...environment } = await leaveEnvironment(queued.task);
  await withLock('tasks', async () => {
    requireUnusedName(
      queued.task,
      loadTasks(() => {}),
    );
    putBack({ ...queued, environment, needs_restore: undefined });
  });
  logEvent(queued.task, { type: 'restored' });
  tellWatcher();
}

/** Gives the caller's environment to the queued tasks whose own went down with tmux. Returns how many they are. */
export async function restoreQueue(): Promise<number> {
  const all = loadQueued(() => {});
  const lost: Queued[] = [];
  for (const [name, one] of new Map(all.map((queued) => [queued.environment.name, queued]))) {
    const isGone = !(await environmentOf(one));
    lost.push(
      ...all.filter(
        ({ environment, needs_restore }) => environment.name === name && (isGone || needs_restore),
      ),
    );
  }
  if (!lost[0]) return 0;
  const { opened: _, ...environment } = await leaveEnvironment(lost[0].task);
  for (const { task } of lost)
    await updateQueued(task, () => ({ environment, needs_restore: undefined, notified: undefined }));
  tellWatcher();
  return lost.length;
}
