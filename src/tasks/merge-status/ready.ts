import { loadSessions } from '../../sessions/current.ts';
import type { Warn } from '../../store/read.ts';
import { loadQueued } from '../queue/record.ts';
import { loadTasks, rivalsOf, type Task } from '../record.ts';
import { loadMergeStatuses } from './merge-status.ts';

/** Yields the ready tasks one by one, and judges the rest afresh each time, since a landing moves the base. */
export async function* readyTasks(wanted: Task[], note: Warn, warn: Warn): AsyncGenerator<Task> {
  const everything = [...loadTasks(warn), ...loadQueued(warn).map(({ task }) => task)];
  const hasRivals = (task: Task) => rivalsOf(task, everything).length > 0;
  for (const { name, rivals } of wanted.filter(hasRivals))
    note(`${name} has rivals. To choose among them: ad compare ${rivals?.name}`);
  const waiting = new Set(wanted.filter((task) => !hasRivals(task)).map(({ id }) => id));
  const repositories = new Set(wanted.map(({ repository }) => repository.commonDir));
  const onceReady = new Set<string>();
  while (waiting.size > 0) {
    const all = loadTasks(warn);
    const nearby = all.filter(({ repository }) => repositories.has(repository.commonDir));
    const mergeStatuses = await loadMergeStatuses(
      nearby,
      await loadSessions(all, warn, { inspect: true }),
      warn,
    );
    const left = nearby.filter(({ id }) => waiting.has(id));
    const ready = left.filter(({ id }) => mergeStatuses.get(id)?.ready);
    for (const { id } of ready) onceReady.add(id);
    // Whichever spoils the fewest others goes first, so that the most can land.
    const spoils = ({ id }: Task) =>
      mergeStatuses.get(id)?.conflicts.filter((conflict) => ready.some(({ name }) => name === conflict.with))
        .length ?? 0;
    ready.sort((a, b) => spoils(a) - spoils(b) || a.created_at.localeCompare(b.created_at));
    // One that was ready until the base moved still gets its turn: it lands, or fails with the reason.
    const next = ready[0] ?? left.find(({ id }) => onceReady.has(id));
    if (!next) {
      for (const { id, name } of left)
        note(
          `${name} is not ready: ${mergeStatuses.get(id)?.not_ready_because ?? 'git cannot answer for it'}.`,
        );
      return;
    }
    waiting.delete(next.id);
    yield next;
  }
}
