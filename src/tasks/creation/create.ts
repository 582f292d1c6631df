import { copyIncluded, describeCopy } from '../../checkouts/included.ts';
import { withWorktreesLock } from '../../checkouts/places.ts';
import type { Project } from '../../config/load.ts';
import { messageOf } from '../../errors.ts';
import { ensureGitHooks } from '../../gates/git-hooks/install.ts';
import { carryHooksInto } from '../../gates/git-hooks/keep.ts';
import { markTaskWorktree } from '../../gates/scope.ts';
import { resolveCommit } from '../../git/branches.ts';
import { setUpstream } from '../../git/remotes.ts';
import { git } from '../../git/run.ts';
import { addWorktree, runPostCheckout } from '../../git/worktrees.ts';
import type { LaunchedSession, SessionRequest } from '../../sessions/launching/launch.ts';
import { withLock } from '../../store/lock.ts';
import { isHosted } from '../../store/paths.ts';
import { oneLine } from '../../text/plain.ts';
import { leaveNote } from '../checkpoints/places.ts';
import { takeFirstCheckpoint } from '../checkpoints/take.ts';
import { RESTORED } from '../hooks.ts';
import { begin, end } from '../journal.ts';
import { logEvent } from '../log.ts';
import { type Progress, step } from '../progress.ts';
import { loadTasks, type Task } from '../record.ts';
import { rollBack } from '../rollback.ts';
import { saveTask } from '../update.ts';
import { openTaskWindow } from '../window.ts';
import type { WorkToCopy } from './copy.ts';
import { type Existing, requireIdleBranch } from './existing.ts';
import { keepFirstPrompt } from './first-prompt.ts';
import { freeFolder, freePort, requireFreeBranch, requireFreeName } from './plan.ts';
import { startSetup } from './setup.ts';

export interface TaskRequest
  extends Pick<
    SessionRequest,
    'agent' | 'prompt' | 'skill' | 'model' | 'effort' | 'fork' | 'continues' | 'resume'
  > {
  /** The commit that it starts from. */
  commit: string;
  /** The branch to work on, in place of a new one. */
  existing?: Existing;
  /** For a fork. */
  copy?: WorkToCopy;
  /** What its agent is to be told along with the first message. */
  note?: string;
  env?: SessionRequest['env'];
  setup: boolean;
}

/**
 * Makes the branch, the worktree and the window, and starts the agent. A failure leaves none of them.
 * The caller holds the task's lock.
 */
export async function createTask(
  project: Project,
  draft: Task,
  request: TaskRequest,
  progress: Progress,
): Promise<{ task: Task; window: LaunchedSession }> {
  const { existing, copy, agent } = request;
  const { repository } = project;
  const start = existing ? existing.start?.commit : (copy?.commit ?? request.commit);
  const task = await reserve(
    { ...draft, ...existing?.fields, ...copy?.fields, owns_branch: !existing },
    start,
  );
  const checkOut = step(`Make ${task.branch} in ${task.directory}`, async () => {
    await withWorktreesLock(repository, async () => {
      if (start) await git(repository.commonDir, ['branch', '--no-track', task.branch, start]);
      if (existing?.start) await setUpstream(repository.commonDir, task.branch, existing.start.upstream);
      await addWorktree(repository, task.directory, [task.branch]);
    });
    await copy?.putFilesIn(task.directory);
    begin({ operation: 'new', task, made_at: start ?? null, whole: true });
  });
  const prepare = step('Prepare the worktree', async () => {
    await prepareWorktree(project, task, progress);
    // The hook may be the fork's own, or run its code.
    const head = !task.fork && (start ?? (await resolveCommit(task.directory, 'HEAD')));
    const said = head && (await runPostCheckout(task.directory, head));
    if (said)
      progress.warn(
        `The post-checkout hook failed, perhaps for want of the set-up: ${oneLine(said.join(' '), 400)}`,
      );
    await takeFirstCheckpoint(task, progress.warn, existing || copy || task.stacked_at ? undefined : start);
    if (request.note) leaveNote(task, request.note);
  });
  const launch = step(`Start ${agent.adapter.name}`, () => launchAgent(project, task, request, progress));
  try {
    await progress.steps([checkOut, prepare, launch]);
  } catch (error) {
    // If the taking back fails or is cut off, the next command tries again.
    begin({ operation: 'new', task, made_at: start ?? null, whole: false });
    await rollBack(task, start ?? null).then(
      () => end('new', task),
      (fault) =>
        progress.warn(`Could not take back ${task.branch} and ${task.directory}: ${messageOf(fault)}`),
    );
    throw error;
  }
  end('new', task);
  await setUp(project, task, launch.result, request, progress);
  return { task, window: launch.result };
}

export function launchAgent(
  { settings }: Project,
  task: Task,
  { agent, prompt, skill, model, effort, fork, continues, resume, env }: Omit<TaskRequest, 'commit'>,
  { warn }: Progress,
): Promise<LaunchedSession> {
  if (prompt && task.queued_at && !agent.adapter.plain && !agent.definition)
    keepFirstPrompt(task.id, { prompt, skill });
  return openTaskWindow(task, {
    agent,
    prompt,
    skill,
    model,
    effort,
    fork,
    continues,
    resume,
    env,
    efforts: settings.effort,
    warn,
  });
}

/** The agent is already at work, so nothing here may undo the task. */
export async function setUp(
  project: Project,
  task: Task,
  window: LaunchedSession,
  { setup }: { setup: boolean },
  { note, warn }: Progress,
): Promise<void> {
  if (setup && task.fork)
    note("Skipped the set-up, which would run the fork's code before you have read it.");
  else if (setup)
    await startSetup(project, task, window, note).catch((error) =>
      warn(`The set-up did not start: ${messageOf(error)}`),
    );
}

/** Takes the name and the ports before anything is made, so that two commands at once cannot both have them. */
export function reserve(draft: Task, start: string | undefined): Promise<Task> {
  return withLock('tasks', async () => {
    const tasks = loadTasks(() => {});
    // On a host, the other machine has given out the ports.
    const task = {
      ...draft,
      directory: freeFolder(draft, tasks),
      port: isHosted() ? draft.port : freePort(tasks),
    };
    requireFreeName(task, tasks);
    if (!task.owns_branch) await requireIdleBranch(task, tasks);
    if (start) await requireFreeBranch(task.repository, task.branch);
    begin({ operation: 'new', task, made_at: start ?? null, whole: false });
    saveTask(task);
    logEvent(task, { type: 'created' });
    return task;
  });
}

/** Gives a task's new worktree its gates and its ignored files. */
export async function prepareWorktree(project: Project, task: Task, progress: Progress): Promise<void> {
  if (task.host) return;
  const { repository } = project;
  const [gitDir, ignored, hooks] = await Promise.all([
    git(task.directory, ['rev-parse', '--absolute-git-dir']),
    task.fork ? undefined : copyIncluded(project, task.directory),
    ensureGitHooks(project),
  ]);
  markTaskWorktree(gitDir, task.id);
  await carryHooksInto(repository, task.directory);
  if (ignored) describeCopy(ignored, progress.note);
  else progress.note("Copied no ignored files, since the fork's code could read them.");
  if (hooks === 'restored') progress.note(RESTORED);
  if (hooks === 'installed' && !isHosted()) {
    progress.note(
      'Installed the git hooks. They gate task worktrees; to gate the whole repository, run: ad init',
    );
  }
}
