import { join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { loadBoard } from '../../board/load.ts';
import { loadProject } from '../../config/load.ts';
import { Failure } from '../../errors.ts';
import { headsRef, localBranches, resolveCommit } from '../../git/branches.ts';
import { askGit } from '../../git/run.ts';
import { namesIn, readText } from '../../host/files.ts';
import { isRunning, signal, until } from '../../host/processes.ts';
import { stopSessions } from '../../sessions/control/stop.ts';
import { watcherPidFile } from '../../sessions/inbox/lease.ts';
import { statePath } from '../../store/paths.ts';
import { sessionsNow } from '../../tasks/busy.ts';
import { dropTransit } from '../../tasks/hosts/branch.ts';
import { shelve } from '../../tasks/hosts/shelve.ts';
import { requireFinished } from '../../tasks/landing/build.ts';
import { commitEverything } from '../../tasks/landing/commit.ts';
import { moveBranch } from '../../tasks/landing/rebase.ts';
import { withTask, withTaskLock } from '../../tasks/lock.ts';
import { forgetTask, loadTasks, type Task, taskSchema } from '../../tasks/record.ts';
import { removeLanded } from '../../tasks/removal/prune.ts';
import { removeTask } from '../../tasks/removal/remove.ts';
import { discardRemovedTask, loadRemovedTasks } from '../../tasks/removal/removed.ts';
import { restoreTask } from '../../tasks/removal/undo.ts';
import { tryTmux } from '../../tmux/run.ts';
import { flagSchema, query } from '../context.ts';
import { packUp } from '../hosts/move.ts';
import { look } from '../look.ts';
import { findAnyRow, findTask } from '../refs.ts';
import { tellAgentOf } from '../tell.ts';

// The steps of the other machine's commands that need the task's worktree, or its pane.

const input = z.object({ ref: z.string() });
const taskWith = (id: string): Task | undefined => loadTasks(() => {}).find((task) => task.id === id);

export const finished = query(input, async (context, { ref }) =>
  requireFinished(await findTask(context, ref), await sessionsNow()),
);

export const commit = query(z.extend(input, { message: z.string() }), async (context, { ref, message }) =>
  withTask(await findTask(context, ref), 'merge', async (task) =>
    commitEverything(task, await sessionsNow(), { message }),
  ),
);

export const rebased = query(
  z.extend(input, { tip: z.string(), commit: z.string() }),
  async (context, given) =>
    withTask(await findTask(context, given.ref), 'sync', async (task) => {
      if ((await requireFinished(task, await sessionsNow())) !== given.tip)
        throw new Failure(`${task.name} has just got new commits.`, { code: 'busy', hint: 'Try again.' });
      await moveBranch(task, given.commit, context.progress.note);
      await dropTransit(task);
    }),
);

export const tell = query(z.extend(input, { text: z.string() }), async (context, { ref, text }) =>
  tellAgentOf(context, await findTask(context, ref), text),
);

export const remove = query(
  z.extend(input, { force: flagSchema, landed: taskSchema.shape.landed }),
  ({ progress: { note } }, { ref, force, landed }) =>
    // The same call may still be running, for a connection that was cut.
    withTaskLock(
      { id: ref, name: 'it' },
      'rm',
      async () => {
        const task = taskWith(ref);
        if (task && landed && !force) await removeLanded(task, landed, note);
        else if (task) await removeTask({ ...task, landed }, { sessions: await sessionsNow(), force, note });
      },
      60_000,
    ),
);

export const bringBack = query(input, ({ progress }, { ref }) =>
  withTaskLock(
    { id: ref, name: 'it' },
    'undo',
    async () => {
      if (taskWith(ref)) return;
      const removed = loadRemovedTasks(progress.warn).find(({ task }) => task.id === ref);
      if (!removed) throw new Failure('Its host no longer keeps it.', { code: 'not_found' });
      const project = await loadProject(removed.task.repository, progress.warn, removed.task.base);
      await restoreTask(project, removed, { mayRename: false }, progress);
    },
    60_000,
  ),
);

export const erase = query(input, async ({ progress }, { ref }) => {
  for (const { task } of loadRemovedTasks(progress.warn)) if (task.id === ref) await discardRemovedTask(task);
});

export const pack = query(input, async (context, { ref }) =>
  withTask(await findTask(context, ref), 'move', (task) => packUp(context, task)),
);

/** For a task that is whole somewhere else. */
export const leave = query(input, async ({ progress }, { ref }) => {
  const found = taskWith(ref);
  if (!found) return;
  await withTask(found, 'move', async (task) => {
    await shelve(task, progress.note);
    await dropTransit(task);
    forgetTask(task);
  });
});

/** What the picker shows of a row. */
export const preview = query(z.extend(input, { colour: z.boolean() }), async (context, { ref, colour }) =>
  look(await findAnyRow(context, ref), colour),
);

/** What only this machine has: the files of tasks that have not landed, and whatever their agents have put aside. */
export const holdings = query(z.object({}), async ({ progress }) => {
  const unlanded = loadRemovedTasks(progress.warn).filter((each) => !('landed' in each && each.landed));
  const held = [...loadTasks(progress.warn), ...unlanded.map(({ task }) => task)].map(
    ({ name }) => `the files of ${name}`,
  );
  const folder = resolve(statePath(), '..', 'repos');
  for (const cwd of namesIn(folder).flatMap((name) => (name.endsWith('.git') ? join(folder, name) : []))) {
    if (await resolveCommit(cwd, 'refs/stash')) held.push(`a stash in ${cwd}`);
    for (const branch of await localBranches(cwd)) {
      const isSent =
        (await askGit(cwd, ['log', '-g', '-1', '--format=%gs', headsRef(branch), '--'])) === 'push';
      if (!isSent) held.push(`the branch ${branch} in ${cwd}`);
    }
  }
  return held;
});

/** Ends all that runs here, so that its folder can be erased. */
export const retire = query(z.object({}), async ({ progress }) => {
  await stopSessions((await loadBoard(progress.warn)).sessions, progress.note);
  await tryTmux(undefined, [['kill-server']]);
  const watcher = Number(readText(watcherPidFile()));
  // With no agent left it ends by itself.
  if (!(await until(() => !isRunning(watcher), 5000))) signal(watcher, 'SIGTERM');
});
