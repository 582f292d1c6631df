import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { FALLBACK } from '../agents/registry.ts';
import { DEFAULT_KIND, kindsIn } from '../config/kinds.ts';
import type { Project } from '../config/load.ts';
import { Failure } from '../errors.ts';
import { currentBranch } from '../git/branches.ts';
import type { Checkout } from '../git/repository.ts';
import { enrolOwnPane, sessionOfOwnPane } from '../sessions/claims.ts';
import { loadSessions } from '../sessions/current.ts';
import { post } from '../sessions/inbox/inbox.ts';
import { wakeWatcher } from '../sessions/inbox/wake.ts';
import { isAlive } from '../sessions/record.ts';
import { refreshAssets } from '../store/installed-assets.ts';
import { ensureLauncher } from '../store/launcher.ts';
import { withLock } from '../store/lock.ts';
import { takeFirstCheckpoint } from './checkpoints/take.ts';
import { prepareWorktree } from './creation/create.ts';
import { freePort, requireBase } from './creation/plan.ts';
import { requireName } from './names.ts';
import type { Progress } from './progress.ts';
import { loadTasks, type Task } from './record.ts';
import { saveTask } from './update.ts';

/** Binds the calling pane's session to a linked worktree, which becomes a task if it is none yet. */
export function claimWorktree(project: Project, checkout: Checkout, progress: Progress): Promise<Task> {
  const { directory, gitDir, repository } = checkout;
  if (!directory || gitDir === repository.commonDir) {
    throw new Failure('Only a linked worktree can be a task, not the primary checkout.', {
      hint: 'Make one with: ad new <name>',
    });
  }
  return withLock('tasks', async () => {
    const tasks = loadTasks(progress.warn);
    const sessions = await loadSessions(tasks, progress.warn, { inspect: true });
    const own = sessionOfOwnPane(sessions);
    const known = tasks.find((task) => task.directory === directory);
    const holder = sessions.find(
      (each) => known && each.task_id === known.id && isAlive(each) && each.tmux_pane_id && each !== own,
    );
    if (holder) {
      throw new Failure(
        `${known?.name} is held by ${holder.agent} in pane ${holder.target ?? holder.tmux_pane_id}.`,
        {
          hint: `End that session first: ad stop ${holder.session_id}`,
        },
      );
    }
    const task = known ?? (await adopt(project, directory, tasks, own?.agent ?? FALLBACK.name, progress));
    // Running agents reach both by path, and the state folder may have been deleted since they started.
    ensureLauncher();
    refreshAssets();
    post({
      session: own?.session_id ?? enrolOwnPane(),
      event: { type: 'claimed', task: task.id, directory, branch: task.branch },
    });
    wakeWatcher();
    return task;
  });
}

async function adopt(
  project: Project,
  directory: string,
  tasks: Task[],
  agent: string,
  progress: Progress,
): Promise<Task> {
  const { repository } = project;
  const branch = await currentBranch(directory);
  if (!branch)
    throw new Failure(`${directory} is on no branch.`, { hint: 'Give it one: git switch -c feat/<name>' });
  const base = await requireBase(project, undefined, () => {});
  if (branch === base.branch)
    throw new Failure(`${directory} holds ${branch}, on which tasks land, and cannot be one.`);
  const taken = tasks
    .filter((task) => task.repository.commonDir === repository.commonDir)
    .map((task) => task.name);
  const name = [basename(directory), branch].map(requireName).find((each) => !taken.includes(each));
  if (!name)
    throw new Failure(`There is already a task called ${basename(directory)}.`, {
      hint: 'Rename the worktree: git worktree move',
    });
  const kind = [...kindsIn(project.settings).values()].find(
    ({ prefix }) => prefix && branch.startsWith(prefix),
  );
  const task: Task = {
    schema_version: 1,
    id: randomUUID(),
    name,
    kind: kind?.name ?? DEFAULT_KIND,
    agent,
    repository,
    directory,
    branch,
    owns_branch: false,
    base: base.branch,
    port: freePort(tasks),
    tmux_socket: null,
    created_at: new Date().toISOString(),
  };
  await prepareWorktree(project, task, progress);
  saveTask(task);
  await takeFirstCheckpoint(task, progress.warn);
  return task;
}
