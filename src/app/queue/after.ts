import { existsSync } from 'node:fs';
import type { Board } from '../../board/load.ts';
import { isBusy } from '../../sessions/record.ts';
import { readLog } from '../../store/log.ts';
import { parentOf } from '../../tasks/landing/stacks.ts';
import { followMerge } from '../../tasks/pull-requests/merged.ts';
import { updateQueued } from '../../tasks/queue/change.ts';
import { loadQueued, loadSetAside, type Queued, reloadQueued } from '../../tasks/queue/record.ts';
import { loadTasks, type Task } from '../../tasks/record.ts';
import { loadRemovedTasks } from '../../tasks/removal/removed.ts';
import { hasLandedWork, uncommittedWork } from '../../tasks/worktree-state.ts';
import { sessionsOf } from '../tell.ts';

type Awaited = Queued['after'][number];

const keyOf = ({ id, itself = false }: Awaited): string => `${id} ${itself}`;

/** Notes which of the tasks that others wait for have landed, or gone. True if any has. */
export async function settleDependencies({ queue, tasks }: Board): Promise<boolean> {
  const items = queue?.items ?? [];
  const fates = new Map<string, 'landed' | 'lost' | undefined>();
  for (const each of items.flatMap(({ after }) => after))
    if (!fates.has(keyOf(each))) fates.set(keyOf(each), await findFate(each, tasks));
  const fateOf = (each: Awaited) => fates.get(keyOf(each));
  const isNews = (each: Awaited) =>
    fateOf(each) === 'landed' || (fateOf(each) === 'lost') !== Boolean(each.lost);
  const changed = items.filter(({ after }) => after.some(isNews));
  const known = changed.length > 0 ? [...loadTasks(() => {}), ...goneTasks()] : [];
  for (const { task, order } of changed)
    await updateQueued(task, ({ after, carried = [], needs_upstream }) => {
      const landed = known.filter(({ id }) =>
        after.some((each) => each.id === id && fateOf(each) === 'landed'),
      );
      // What has landed on another task is on the base only once that one is.
      const carriers = landed
        .flatMap((each) => parentOf(each, tasks) ?? [])
        .filter(({ id }) => id !== order.parent?.id);
      const left = after.flatMap((awaited): Awaited[] => {
        const [{ id, name, itself }, fate] = [awaited, fateOf(awaited)];
        if (fate === 'landed') return [];
        const heir = fate && !itself && rivalLeftOf(id);
        if (heir) return [{ id: heir.id, name: heir.name }];
        return [{ id, itself, name: known.find((each) => each.id === id)?.name ?? name, lost: fate && true }];
      });
      const awaited = [...left, ...carriers.map(({ id, name }) => ({ id, name, itself: true }))];
      return {
        after: [...new Map(awaited.map((each) => [each.id, each])).values()],
        carried: [
          ...carried,
          ...landed.filter((each) => parentOf(each, tasks)).map(({ id, rivals }) => rivals?.id ?? id),
        ],
        needs_upstream: needs_upstream || landed.some(({ pull_request }) => pull_request?.state === 'merged'),
      };
    });
  return changed.length > 0;
}

async function findFate({ id, itself }: Awaited, tasks: Task[]): Promise<'landed' | 'lost' | undefined> {
  const task = tasks.find((each) => each.id === id);
  if (task) return (task.beaten_by && !itself) || (await isLanded(task)) ? 'landed' : undefined;
  if (!reloadQueued({ id }) && hasLandedAndGone(id, { orRival: !itself })) return 'landed';
  // It may have started, or come back, since the board was loaded.
  return reloadQueued({ id }) || loadTasks(() => {}).some((each) => each.id === id) ? undefined : 'lost';
}

async function isLanded(task: Task): Promise<boolean> {
  if (task.pull_request?.state === 'merged') await followMerge(task).catch(() => {});
  // What an agent has committed so far may be on the base while it still works on the rest.
  const isAtRest = !(await sessionsOf(task)).some(isBusy);
  if (!isAtRest || !(await hasLandedWork(task).catch(() => false))) return false;
  // One that was kept may have been given more to do.
  const isDirty =
    task.on_host?.dirty ?? (existsSync(task.directory) && (await uncommittedWork(task.directory)).length > 0);
  return !isDirty;
}

const goneTasks = (): Task[] =>
  [...loadRemovedTasks(() => {}), ...loadSetAside(() => {})].map(({ task }) => task);

/** One that can still win in the place of a removed task. */
function rivalLeftOf(id: string): Task | undefined {
  const contest = goneTasks().find((task) => task.id === id)?.rivals?.id;
  const left = [...loadQueued(() => {}).map(({ task }) => task), ...loadTasks(() => {})];
  return contest ? left.find(({ rivals }) => rivals?.id === contest) : undefined;
}

/** Of rivals, whichever has won counts for all. */
export function hasLandedAndGone(id: string, { orRival = true } = {}): boolean {
  // The winner goes after its rivals, so it is looked for here before among the removed.
  const staying = loadTasks(() => {}).filter((task) => task.landed && task.id !== id);
  const removed = loadRemovedTasks(() => {});
  const own = [...removed, ...loadSetAside(() => {})].find(({ task }) => task.id === id)?.task;
  const isIt = (task: Task) =>
    task.id === id || (orRival && task.rivals !== undefined && task.rivals.id === own?.rivals?.id);
  if (staying.some(isIt)) return true;
  if (removed.some((each) => isIt(each.task) && each.schema_version === 2 && each.landed)) return true;
  const last = readLog().findLast(
    ({ type, task_id }) => task_id === id && ['landed', 'turn', 'restored'].includes(type),
  );
  return last?.type === 'landed';
}
