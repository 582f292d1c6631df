import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { TestsOutcome } from '../../checks/records.ts';
import { latestRun, latestRunsOf, passedOrFailed } from '../../checks/records.ts';
import { withAcceptedChangeIn } from '../../config/changed.ts';
import { testCommand } from '../../config/commands.ts';
import { loadProject, type Project } from '../../config/load.ts';
import { hasCode, messageOf } from '../../errors.ts';
import { isAncestor } from '../../git/branches.ts';
import type { Repository } from '../../git/repository.ts';
import { withScratch } from '../../git/snapshot.ts';
import { operationInProgress } from '../../git/worktrees.ts';
import { stopIfCancelled } from '../../host/caller.ts';
import { CUT_SHORT, type Session } from '../../sessions/record.ts';
import type { Warn } from '../../store/read.ts';
import { requireNoneOfReturnedParent, requireNothingDropped } from '../landing/rewritten.ts';
import { LANDED, type Task } from '../record.ts';
import { hasUnreviewed, marksOf } from '../review/marks.ts';
import { openCache } from './cache.ts';
import { overlap } from './changed-paths.ts';
import { conflictsAmong } from './siblings.ts';
import { isOnDroppedWork, whyUnfinished } from './unfinished.ts';
import {
  fewAtOnce,
  mergeWithBase,
  readBranches,
  readWork,
  type Survey,
  treeOfWork,
  type Work,
} from './work.ts';

const UNTESTED = 'its tree has no recorded pass, which "ad test" would give it';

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
  /** Nothing if its files have changed since the last run. */
  tests: TestsOutcome;
  /** It has changes that have not been marked reviewed. */
  unreviewed: boolean;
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
    const survey = { cwd, branches: await readBranches(cwd), scratch, cache: openCache(repository) };
    const projects = new Map<string, Project>();
    for (const { base } of tasks)
      if (!projects.has(base))
        projects.set(base, await loadProject(repository, projects.size > 0 ? () => {} : warn, base));
    const runs = latestRunsOf(tasks);
    const judged = new Map<Work, MergeStatus>();
    const judge = async (task: Task) => {
      const work = await readWork(task, survey);
      const { ahead, behind, dirty, changedPaths, base } = work;
      // One that is to be moved will never be merged with that branch.
      const files =
        !task.restack_onto && overlap(changedPaths, base.changedPaths)
          ? (await mergeWithBase(work, survey)).conflicts
          : [];
      const conflicts = files.length > 0 ? [{ with: task.base, files }] : [];
      const run = runs.get(task.id);
      const tests = run && run.task_tree === (await treeOfWork(work, survey)) ? passedOrFailed(run) : null;
      const obstacle =
        (await obstacleTo(work, tests, projects.get(task.base) as Project, sessions, survey)) ?? null;
      const rebasing = work.operation === 'rebase';
      judged.set(work, {
        ahead,
        behind,
        dirty,
        rebasing,
        ready: !obstacle,
        not_ready_because: obstacle,
        conflicts,
        tests,
        unreviewed: await isUnreviewed(work, survey),
      });
    };
    const complain = (what: string) => (error: unknown) =>
      void warn(`Cannot judge ${what}: ${messageOf(error)}`);
    await fewAtOnce(tasks, (task) => judge(task).catch(complain(task.name)));

    const works = [...judged.keys()].sort((a, b) => (a.task.name < b.task.name ? -1 : 1));
    const clashes = await conflictsAmong(works, survey).catch(complain('the tasks against each other'));
    for (const {
      pair: [a, b],
      files,
    } of clashes ?? []) {
      judged.get(a)?.conflicts.push({ with: b.task.name, files });
      judged.get(b)?.conflicts.push({ with: a.task.name, files });
    }
    survey.cache.save();
    return new Map(
      [...judged].map(([{ task }, status]) => [task.id, task.host ? withHostsView(task, status) : status]),
    );
  });
}

/** The commits are judged here, against the base as it is. The worktree and its tests are for the host to tell. */
function withHostsView({ host, fetched, on_host = {} }: Task, here: MergeStatus): MergeStatus {
  const { dirty = false, rebasing = false, unreviewed = false, offline_since, tip } = on_host;
  const isCurrent = tip === fetched;
  const isBeyondBranch = dirty || Boolean(on_host.ahead_off_branch);
  const tests = (isCurrent && !isBeyondBranch && here.tests) || on_host.tests || null;
  const obstacle =
    (offline_since && `${host} is offline`) ||
    (!isCurrent && `its commits have yet to come from ${host}`) ||
    (isBeyondBranch || here.not_ready_because === UNTESTED || on_host.not_ready_because === CUT_SHORT
      ? on_host.not_ready_because
      : here.not_ready_because);
  return {
    ...here,
    ahead: on_host.ahead_off_branch ?? here.ahead,
    dirty,
    rebasing,
    unreviewed,
    tests,
    ready: !obstacle,
    not_ready_because: obstacle || null,
  };
}

async function isUnreviewed({ task, id, base, ahead, dirty }: Work, { cache }: Survey): Promise<boolean> {
  const marks = marksOf(task);
  if (!marks) return ahead > 0 || dirty;
  const key = ['unreviewed', id, base.commit, marks.fork, marks.tree];
  return cache.remember(key, z.boolean(), () => hasUnreviewed(task));
}

const refuses = (check: Promise<void>): Promise<boolean> =>
  check.then(
    () => false,
    (error) => hasCode(error, 'base_rewritten') || Promise.reject(error),
  );

/** A merge would refuse these, though they would pass. */
async function strangeCommitsIn(
  { task, base }: Work,
  tip: string,
  { cwd, cache }: Survey,
): Promise<string | undefined> {
  const look = () => refuses(requireNothingDropped(task, cwd, base.commit, tip));
  if (
    task.stacked_at &&
    (await cache.remember(['dropped', task.stacked_at, tip, base.commit], z.boolean(), look))
  )
    return 'it has commits that its parent has dropped';
  if (await refuses(requireNoneOfReturnedParent(task, cwd, base.commit, tip)))
    return 'it has commits of a former parent, which must land first';
  return undefined;
}

/** Its commits may have landed as copies, and so still be ahead. */
async function isKeptAsLanded(
  { task: { landed }, tip, base, ahead, dirty }: Work,
  { cwd }: Survey,
): Promise<boolean> {
  if (!landed || dirty || !tip) return false;
  return (ahead === 0 || tip.commit === landed.tip) && isAncestor(cwd, landed.commit, base.commit);
}

/** Why a task is not ready to land; nothing if it is. */
async function obstacleTo(
  work: Work,
  tests: TestsOutcome,
  project: Project,
  sessions: Session[],
  survey: Survey,
): Promise<string | undefined> {
  const { task, tip, base } = work;
  if (await isKeptAsLanded(work, survey)) return LANDED;
  const unfinished = whyUnfinished(task, sessions, work.ahead > 0 || work.dirty);
  if (unfinished) return unfinished;
  if (work.operation) return `a ${work.operation} is in progress`;
  if (work.dirty) return 'it has uncommitted work';
  if (!tip) return `its worktree is not on ${task.branch}`;
  if (task.restack_onto) return `it has yet to be moved onto ${task.restack_onto}`;
  if (work.ahead === 0) return 'it has no commits to land';
  const strange = await strangeCommitsIn(work, tip.commit, survey);
  if (strange) return strange;
  if (isOnDroppedWork(task)) return 'it was built on a task that was removed without landing';
  const result = work.behind > 0 ? await mergeWithBase(work, survey) : { tree: tip.tree, conflicts: [] };
  if (result.conflicts.length > 0) return `it conflicts with ${task.base}`;
  if (result.tree === base.tree) return `${task.base} has all its changes`;
  const worktree = existsSync(join(task.directory, '.git')) ? task.directory : undefined;
  const test = await testCommand(await withAcceptedChangeIn(project, worktree), worktree);
  if (!test) return 'there is no test command for it to pass';
  const run =
    latestRun(task.repository, result.tree, test.command) ??
    latestRun(task.repository, tip.tree, test.command);
  if (tests === 'failed' || run?.passed === false) return 'its tests failed';
  if (!run) return UNTESTED;
  const operation = worktree && (await operationInProgress(worktree));
  return operation && `a ${operation} is in progress`;
}
