import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { submoduleSteps } from '../config/commands.ts';
import { loadProject } from '../config/load.ts';
import { Cancelled, Failure } from '../errors.ts';
import { isAncestor } from '../git/branches.ts';
import { callOn } from '../hosts/call.ts';
import { hostsIn, requireHost } from '../hosts/host.ts';
import { tellWatcher } from '../sessions/inbox/wake.ts';
import { requireUnusedName } from '../tasks/creation/plan.ts';
import { setupSteps } from '../tasks/creation/setup.ts';
import { rootOf } from '../tasks/landing/stacks.ts';
import { withTaskLock } from '../tasks/lock.ts';
import { followMovedRepositories } from '../tasks/moved.ts';
import { forgetQueued, loadSetAside, type Queued } from '../tasks/queue/record.ts';
import type { Task } from '../tasks/record.ts';
import { loadTasks, reloadTask } from '../tasks/record.ts';
import type { RemovedTask } from '../tasks/removal/removed.ts';
import {
  bytesKept,
  discardRemovedTask,
  loadRemovedTask,
  loadRemovedTasks,
} from '../tasks/removal/removed.ts';
import { restoreTask, shortId } from '../tasks/removal/undo.ts';
import { baseTips, hasLandedOnAny } from '../tasks/worktree-state.ts';
import { abridge, count } from '../text/plain.ts';
import type { Context } from './context.ts';
import { confirm, refSchema, useCase } from './context.ts';
import { requeue } from './queue/add.ts';

const removed = z.object({
  ...{ id: z.string(), name: z.string(), repo: z.string() },
  ...{ branch: z.string(), directory: z.string(), removed_at: z.string() },
  host: z.nullable(z.string()),
});
const listed = z.extend(removed, { bytes: z.number(), landed: z.boolean() });

/** One that was removed before it had started has only its record. */
type Kept = RemovedTask | (Queued & { removed_at: string });
const wasQueued = (kept: Kept): kept is Queued & { removed_at: string } => 'order' in kept;

function describe(task: Task, { removed_at }: Kept): z.infer<typeof removed> {
  const { name, repository, branch, directory } = task;
  return {
    id: shortId(task),
    name,
    repo: repository.name,
    branch,
    directory,
    removed_at,
    host: task.host ?? null,
  };
}

async function loadKept({ progress }: Context): Promise<Kept[]> {
  await followMovedRepositories(progress.note);
  // One that is on its way out, or back, is still a task.
  const live = new Set(loadTasks(() => {}).map(({ id }) => id));
  const unstarted = loadSetAside(progress.warn).map((queued) => ({
    ...queued,
    removed_at: queued.removed_at ?? '',
  }));
  return [...loadRemovedTasks(progress.warn), ...unstarted]
    .filter(({ task }) => !live.has(task.id))
    .sort((a, b) => b.removed_at.localeCompare(a.removed_at));
}

/** Quicker than the list with sizes. */
export const removedTasks = useCase({ input: z.object({}), result: z.array(removed) }, async (context) =>
  (await loadKept(context)).map((each) => describe(each.task, each)),
);

async function withSizes(kept: Kept[]): Promise<z.infer<typeof listed>[]> {
  const rows = [];
  for (const each of kept) {
    const landed = !wasQueued(each) && (await isStillLanded(each));
    rows.push({ ...describe(each.task, each), bytes: await bytesKept(each.task), landed });
  }
  return rows;
}

/** The base may have been reset since. Release 0.2.0 did not note whether a task had landed. */
async function isStillLanded(removed: RemovedTask): Promise<boolean> {
  const { task, head } = removed;
  const cwd = task.repository.commonDir;
  if (!existsSync(cwd) || (removed.schema_version === 2 && !removed.landed)) return false;
  let bases = await baseTips(task);
  // The parent that it landed on may have landed too, and gone.
  if (bases.length === 0) {
    const others = [...loadTasks(() => {}), ...loadRemovedTasks(() => {}).map((each) => each.task)];
    bases = await baseTips({ ...task, base: rootOf(task, others) });
  }
  if (task.landed?.tip === head && bases[0] && (await isAncestor(cwd, task.landed.commit, bases[0])))
    return true;
  return hasLandedOnAny(task, head, bases);
}

/** Those that a name means, newest first; or the one that an id means. */
function matching(kept: Kept[], name: string | undefined): { found: [Kept, ...Kept[]]; byId: boolean } {
  const named = kept.filter(({ task }) =>
    [undefined, task.name, `${task.repository.name}/${task.name}`].includes(name),
  );
  const [first, ...rest] =
    named.length > 0 ? named : kept.filter(({ task }) => name === task.id || name === shortId(task));
  if (first) return { found: [first, ...rest], byId: named.length === 0 };
  throw new Failure(name ? `No removed task is called "${name}".` : 'No removed task is kept.', {
    code: 'not_found',
    hint: 'See what is kept with: ad undo --list',
  });
}

/** Another command may have brought it back or erased it meanwhile. */
function withRemoved<T>({ task }: RemovedTask, work: (current: RemovedTask) => Promise<T>): Promise<T> {
  return withTaskLock(task, 'undo', () => {
    const current = loadRemovedTask(task);
    if (!current || reloadTask(task))
      throw new Failure(`${task.name} is no longer among the removed tasks.`, { code: 'not_found' });
    return work(current);
  });
}

export const listRemoved = useCase({ input: z.object({}), result: z.array(listed) }, async (context) =>
  withSizes(await loadKept(context)),
);

/** Brings back a removed task, by default the last. `setup` is what would make again what was not kept. */
export const undo = useCase(
  {
    input: z.object({ name: refSchema }),
    result: z.extend(removed, { setup: z.array(z.string()), queued: z._default(z.boolean(), false) }),
  },
  async (context, { name }) => {
    const { progress } = context;
    const {
      found: [kept],
      byId,
    } = matching(await loadKept(context), name);
    if (wasQueued(kept))
      return requeue(kept).then(() => ({ ...describe(kept.task, kept), setup: [], queued: true }));
    const project = await loadProject(kept.task.repository, progress.warn, kept.task.base);
    const back = await withRemoved(kept, async (current) => {
      const { task } = current;
      if (!task.host) return restoreTask(project, current, { mayRename: byId }, progress);
      if (!hostsIn().some((known) => known.name === task.host)) {
        progress.warn(
          `${task.host} is no longer a host, so ${task.name} comes back here, with the commits that had been fetched.`,
        );
        const here = { ...task, host: undefined, fetched: undefined };
        return restoreTask(project, { ...current, task: here }, { mayRename: byId }, progress);
      }
      requireUnusedName(
        task,
        loadTasks(() => {}),
      );
      await callOn(requireHost(task.host), 'bringBack', { ref: task.id }, z.unknown(), progress);
      return restoreTask(project, current, { mayRename: false }, progress).finally(tellWatcher);
    });
    const steps = back.fork || back.host ? [] : await setupSteps(project, back.directory);
    // Submodules that came back as they were would be moved off their work by an update.
    const needless = kept.schema_version === 2 && kept.git_dir ? submoduleSteps(back.directory) : [];
    return { ...describe(back, kept), setup: steps.filter((step) => !needless.includes(step)) };
  },
);

/** Erases what is kept of one removed task, or of all. */
export const purge = useCase(
  { input: z.object({ name: refSchema }), result: z.array(listed) },
  async (context, { name }) => {
    const kept = await loadKept(context);
    const doomed = name === undefined ? kept : matching(kept, name).found;
    if (name !== undefined && doomed.length > 1) {
      throw new Failure(`${doomed.length} removed tasks are called "${name}".`, {
        code: 'ambiguous',
        hint: 'Name one by its id, from: ad undo --list',
      });
    }
    const rows = await withSizes(doomed);
    const unlanded = rows.filter(({ landed }) => !landed).map((row) => row.name);
    const what = `${name ?? count(rows.length, 'removed task')} for good`;
    const warning = unlanded.length > 0 ? ` Not landed: ${abridge(unlanded, 10).join(', ')}.` : '';
    if (rows.length > 0 && !(await confirm(context, `Erase ${what}?${warning}`))) {
      if (context.prompts) throw new Cancelled();
      throw new Failure(`This would erase ${what}.${warning}`, { hint: 'To go ahead, add: --yes' });
    }
    for (const each of doomed) {
      if (wasQueued(each)) forgetQueued(each.task);
      else
        await withRemoved(each, async ({ task }) => {
          const host = hostsIn().find((known) => known.name === task.host);
          if (host) await callOn(host, 'erase', { ref: task.id }, z.unknown());
          await discardRemovedTask(task);
        });
    }
    return rows;
  },
);
