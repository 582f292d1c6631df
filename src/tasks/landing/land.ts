import { DEFAULTS } from '../../config/defaults.ts';
import type { Project } from '../../config/load.ts';
import type { Strategy } from '../../config/schema.ts';
import { Failure } from '../../errors.ts';
import { judgeTests, testsRunOn } from '../../gates/rules/test.ts';
import { enforce } from '../../gates/verdict.ts';
import { treeOf } from '../../git/branches.ts';
import { count } from '../../text/plain.ts';
import { busySession, sessionsNow } from '../busy.ts';
import { restoreHooks } from '../hooks.ts';
import { begin, end } from '../journal.ts';
import { lintMessages } from '../lint.ts';
import type { Progress } from '../progress.ts';
import type { Task } from '../record.ts';
import { removeTask } from '../removal/remove.ts';
import { advanceBase } from './advance.ts';
import { buildResult, type Candidate, squashMessage } from './build.ts';
import { requireBaseCommit, requireCandidate } from './candidate.ts';
import { testAtSite, withMergeLock } from './site.ts';

export interface LandOptions {
  strategy?: Strategy;
  keep?: boolean;
  dryRun?: boolean;
}

export interface Landing {
  /** Where the base is now, or would be. */
  commit: string;
  removed: boolean;
}

const ATTEMPTS = 5;

/** Lands a task on its base, tested on exactly the tree that lands. If anything refuses, both are as they were. */
export function landTask(
  project: Project,
  task: Task,
  options: LandOptions,
  progress: Progress,
): Promise<Landing> {
  const strategy = options.strategy ?? project.settings.merge?.strategy ?? DEFAULTS['merge.strategy'];
  const land = async (): Promise<Landing> => {
    await restoreHooks(project, progress.note);
    const candidate = await progress.step(`Check ${task.name}`, async () =>
      requireCandidate(task, await sessionsNow(), strategy),
    );
    await progress.step(`Lint ${count(candidate.commits.length, 'commit')}`, () =>
      lintCommits(project, candidate),
    );
    const commit = await testAndAdvance(project, candidate, options, progress);
    const removed = !options.keep && !options.dryRun && (await cleanUp(candidate, progress));
    end('merge', task);
    return { commit, removed };
  };
  const waiting = () => progress.note(`Waiting for another merge in ${task.repository.name}.`);
  return withMergeLock(task.repository, land, waiting);
}

function lintCommits(project: Project, { task, commits, strategy }: Candidate): Promise<void> {
  const messages = strategy === 'squash' ? [squashMessage(commits)] : commits.map(({ message }) => message);
  return lintMessages(project, task, messages);
}

async function testAndAdvance(
  project: Project,
  candidate: Candidate,
  options: LandOptions,
  progress: Progress,
): Promise<string> {
  const { task, strategy } = candidate;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const base = await requireBaseCommit(task);
    const result = await progress.step(`Build the result on ${task.base} (${strategy})`, () =>
      buildResult(project, candidate, base),
    );
    await progress.step('Test the result', () => testResult(project, task, result, progress));
    if (options.dryRun) return result;
    const advance = async () => {
      begin({
        operation: 'merge',
        task,
        from: base,
        to: result,
        tip: candidate.tip,
        keep: options.keep ?? false,
      });
      let advanced = false;
      try {
        advanced = await advanceBase(task, base, result);
        return advanced;
      } finally {
        if (!advanced) end('merge', task);
      }
    };
    if (await progress.step(`Fast-forward ${task.base}`, advance)) return result;
    progress.note(`${task.base} moved during the tests, so they run again.`);
  }
  throw new Failure(`${task.base} moved during each of ${ATTEMPTS} test runs.`, {
    hint: 'Try again when it is quieter.',
  });
}

async function testResult(project: Project, task: Task, commit: string, progress: Progress): Promise<void> {
  if (!testsRunOn(project, 'merge')) return progress.note('Not tested, because test.on leaves out "merge".');
  const tree = await treeOf(project.repository.commonDir, commit);
  const otherwise = (command: string) => testAtSite(project, task, { commit, tree, command }, progress.note);
  enforce(await judgeTests(project, { tree, worktree: task.directory, otherwise }), progress.warn);
}

/** The work has landed, so a task that cannot be removed is no failure of the merge. */
async function cleanUp({ task, tip }: Candidate, progress: Progress): Promise<boolean> {
  const sessions = await sessionsNow();
  try {
    if (busySession(task, sessions)) throw new Failure('Its agent has started on something new.');
    await progress.step(`Remove ${task.name}`, () =>
      removeTask(task, { sessions, landed: tip, note: progress.note }),
    );
    return true;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    progress.warn([`${task.name} has landed, and is kept.`, error.message, ...error.details].join(' '));
    return false;
  }
}
