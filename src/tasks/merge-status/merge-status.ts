import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { testCommand } from '../../config/commands.ts';
import { loadProject, type Project } from '../../config/load.ts';
import { messageOf } from '../../errors.ts';
import { hasPassed } from '../../gates/tests/passes.ts';
import type { Repository } from '../../git/repository.ts';
import { withScratch } from '../../git/snapshot.ts';
import { operationInProgress } from '../../git/worktrees.ts';
import { caller, stopIfCancelled } from '../../host/caller.ts';
import { isAlive, type Session } from '../../sessions/record.ts';
import type { Warn } from '../../store/read.ts';
import { busySession } from '../busy.ts';
import type { Task } from '../record.ts';
import { openCache } from './cache.ts';
import { overlap } from './changed-paths.ts';
import { mergeOf, readBranches, readWork, type Side, type Survey, type Work } from './work.ts';

interface Conflict {
  /** The base branch, or a sibling task's name. */
  with: string;
  files: string[];
}

/** How a task stands towards landing. */
export interface MergeStatus {
  ahead: number;
  behind: number;
  dirty: boolean;
  rebasing: boolean;
  ready: boolean;
  not_ready_because: string | null;
  conflicts: Conflict[];
}

/** By task id. A task that git cannot answer for is left out with a warning. */
export async function loadMergeStatuses(
  tasks: Task[],
  sessions: Session[],
  warn: Warn,
): Promise<Map<string, MergeStatus>> {
  const mergeStatuses = new Map<string, MergeStatus>();
  for (const [commonDir, repository] of new Map(
    tasks.map((task) => [task.repository.commonDir, task.repository]),
  )) {
    const own = tasks.filter((task) => task.repository.commonDir === commonDir);
    try {
      if (!existsSync(commonDir)) warn(`The repository ${repository.root} is gone.`);
      else
        for (const entry of await mergeStatusesIn(repository, own, sessions, warn))
          mergeStatuses.set(...entry);
    } catch (error) {
      warn(`Cannot judge the tasks of ${repository.name}: ${messageOf(error)}`);
    }
  }
  stopIfCancelled();
  return mergeStatuses;
}

function mergeStatusesIn(
  repository: Repository,
  tasks: Task[],
  sessions: Session[],
  warn: Warn,
): Promise<Map<string, MergeStatus>> {
  return withScratch(repository, async (scratch) => {
    const cwd = repository.commonDir;
    const [project, branches] = await Promise.all([loadProject(repository, warn), readBranches(cwd)]);
    const survey = { cwd, branches, scratch, cache: openCache(repository) };
    const complain = (name: string) => (error: unknown) => warn(`Cannot judge ${name}: ${messageOf(error)}`);
    const judged: [Work, MergeStatus][] = [];
    const judge = async (task: Task) => {
      const work = await readWork(task, survey);
      const { ahead, behind, dirty } = work;
      const files = await conflictsBetween(work.base, work, survey);
      const conflicts = files.length > 0 ? [{ with: task.base, files }] : [];
      const obstacle = (await obstacleTo(work, project, sessions, survey)) ?? null;
      judged.push([
        work,
        {
          ahead,
          behind,
          dirty,
          rebasing: work.operation === 'rebase',
          ready: !obstacle,
          not_ready_because: obstacle,
          conflicts,
        },
      ]);
    };
    await fewAtOnce(tasks, (task) => judge(task).catch(complain(task.name)));

    const pairs = judged.flatMap((a, index) => judged.slice(index + 1).map((b) => [a, b] as const));
    await fewAtOnce(pairs, ([a, b]) =>
      compareSiblings(a, b, survey).catch(complain(`${a[0].task.name} against ${b[0].task.name}`)),
    );
    survey.cache.save();
    for (const [{ task }, { conflicts }] of judged) {
      const rank = (conflict: Conflict) => (conflict.with === task.base ? '' : conflict.with);
      conflicts.sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
    }
    return new Map(judged.map(([{ task }, mergeStatus]) => [task.id, mergeStatus]));
  });
}

async function conflictsBetween(a: Side, b: Side, survey: Survey): Promise<string[]> {
  return overlap(a.changedPaths, b.changedPaths) ? (await mergeOf(a, b, survey)).conflicts : [];
}

async function compareSiblings(
  [a, ofA]: [Work, MergeStatus],
  [b, ofB]: [Work, MergeStatus],
  survey: Survey,
): Promise<void> {
  if (a.task.base !== b.task.base) return;
  // The newer task carries commits of the base, and a clash with those is none of its doing.
  const isWithBase = (file: string, { conflicts }: MergeStatus, other: Work) =>
    !other.changedPaths.paths.has(file) &&
    conflicts.some((conflict) => conflict.with === a.task.base && conflict.files.includes(file));
  const files = (await conflictsBetween(a, b, survey)).filter(
    (file) => !isWithBase(file, ofA, b) && !isWithBase(file, ofB, a),
  );
  if (files.length === 0) return;
  ofA.conflicts.push({ with: b.task.name, files });
  ofB.conflicts.push({ with: a.task.name, files });
}

async function fewAtOnce<T>(items: T[], work: (item: T) => Promise<void>): Promise<void> {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) if (!caller().signal.aborted) await work(item);
  };
  await Promise.all(Array.from({ length: Math.min(8, availableParallelism() + 1) }, worker));
}

/** Why a task is not ready to land; nothing if it is. */
async function obstacleTo(
  work: Work,
  project: Project,
  sessions: Session[],
  survey: Survey,
): Promise<string | undefined> {
  const { task, tip, base } = work;
  const hasFailed = (each: Session) => each.task_id === task.id && isAlive(each) && each.state === 'error';
  if (busySession(task, sessions)) return 'its agent is not idle';
  if (sessions.some(hasFailed)) return 'its last turn failed';
  if (work.operation) return `a ${work.operation} is in progress`;
  if (work.dirty) return 'it has uncommitted work';
  if (!tip) return `its worktree is not on ${task.branch}`;
  if (work.ahead === 0) return 'it has no commits to land';
  const result = work.behind > 0 ? await mergeOf(base, work, survey) : { tree: tip.tree, conflicts: [] };
  if (result.conflicts.length > 0) return `it conflicts with ${task.base}`;
  if (result.tree === base.tree) return `${task.base} has all its changes`;
  const present = existsSync(join(task.directory, '.git'));
  const test = await testCommand(project, present ? task.directory : undefined);
  if (!test) return 'there is no test command for it to pass';
  if (![tip.tree, result.tree].some((tree) => hasPassed(task.repository, tree, test.command)))
    return 'its tree has no recorded pass, which "ad test" would give it';
  const operation = present ? await operationInProgress(task.directory) : undefined;
  return operation && `a ${operation} is in progress`;
}
