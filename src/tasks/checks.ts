import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { strayFilesIn } from '../checkouts/included.ts';
import { testInCleanCheckout } from '../checks/clean-checkout.ts';
import type { TestRun } from '../checks/records.ts';
import { latestRunsOf, recordRunOfTask, whileTesting } from '../checks/records.ts';
import type { TestRequest, TestResult } from '../checks/run.ts';
import { testInWorktree } from '../checks/run.ts';
import { withChange } from '../config/changed.ts';
import type { ProjectCommand } from '../config/commands.ts';
import { checkCommands } from '../config/commands.ts';
import type { Project } from '../config/load.ts';
import { filesAt } from '../config/project-files.ts';
import { judgeHistory } from '../gates/rules/commit-lint.ts';
import { judgeTrust, NOTHING_TO_RUN, testsRunOn, verdictOn } from '../gates/rules/test.ts';
import { enforce } from '../gates/verdict.ts';
import { treeOf } from '../git/branches.ts';
import { abridge } from '../text/plain.ts';
import { logEvent } from './log.ts';
import type { StepReport } from './progress.ts';
import { type Task, taskVariables } from './record.ts';

/** Refuses the first of a task's commit messages that breaks the rules. Returns the reason if it linted nothing. */
export async function lintMessages(
  project: Project,
  { directory, base }: Task,
  messages: string[],
  { skip }: Pick<StepReport, 'skip'>,
): Promise<void> {
  const stored = messages.map((message) => message.replace(/^\n+/, '').trimEnd());
  const outcome = await judgeHistory(project, stored, directory);
  if (typeof outcome !== 'object') return outcome === undefined ? undefined : skip(outcome);
  const hint = `Reword it in ${directory} with: git rebase -i ${base}\n${outcome.hint}`;
  enforce({ ...outcome, hint }, () => {});
}

/** Runs a task's tests in its own worktree, which holds `tree`. */
export async function testTask(project: Project, task: Task, request: TestRequest): Promise<TestResult> {
  const own = { ...request, task, env: taskVariables(task) };
  const result = await whileTesting(task, () => testInWorktree(project, task.directory, own));
  if (!result.isVoid) logRun(task, result);
  return result;
}

function logRun(task: Task, { passed, tree, log }: TestRun): void {
  logEvent(task, { type: 'tested', passed, tree, log });
}

/** A commit that would land, with the commands that are to judge it. */
export interface MergeCheck {
  /** With the commit's own changes to how it is set up and tested. */
  project: Project;
  commit: string;
  /** The task's own last commit. */
  tip: string;
  /** The set-up, then the tests; none where the gate is off or there are no tests. */
  commands: ProjectCommand[];
}

export async function planMergeCheck(
  given: Project,
  base: string,
  commit: string,
  tip: string,
): Promise<MergeCheck> {
  const cwd = given.repository.commonDir;
  const files = filesAt(cwd, commit);
  const project = await withChange(given, filesAt(cwd, base), files);
  return {
    project,
    commit,
    tip,
    commands: isMergeTested(project) ? await checkCommands(project, files) : [],
  };
}

/** Tests what a merge would put on the base, here or on GitHub. The caller holds the repository's merge lock. */
export async function testMerge(task: Task, check: MergeCheck, report: StepReport): Promise<void> {
  const result = await whileTesting(task, () => runMergeCheck([task], check, report));
  if (result) await requirePass(check.project, task, check.tip, result);
}

export function isMergeTested(project: Project): boolean {
  return project.settings.gates?.test !== false && testsRunOn(project, 'merge');
}

/** Tests a commit that holds the work of these tasks, and lays the result at no one's door. Nothing if it is skipped. */
export async function runMergeCheck(
  tasks: Task[],
  { project, commit, commands }: MergeCheck,
  { skip, output }: StepReport,
): Promise<TestResult | undefined> {
  if (project.settings.gates?.test === false) return skip('The test gate is off.');
  if (!testsRunOn(project, 'merge')) return skip('Not tested, because test.on leaves out "merge".');
  if (commands.length === 0) return void enforce(NOTHING_TO_RUN, skip);
  const last = tasks.at(-1) as Task;
  const refusal = judgeTrust(project, commands);
  const hint = `To accept it, merge at a terminal. Or bring the task up to date, and run in ${last.directory}: ad trust`;
  enforce(refusal && { ...refusal, hint }, skip);

  const result = await testInCleanCheckout(project, commit, commands, {
    task: { name: last.name },
    env: taskVariables(last),
    show: output,
    mayReuse: [...latestRunsOf(tasks).values()].every(({ passed }) => passed),
  });
  return result === 'passed before' ? skip('It has passed in a clean checkout already.') : result;
}

/** Makes a run in the clean checkout the task's latest, and throws if it has failed. */
export async function requirePass(
  project: Project,
  task: Task,
  tip: string,
  result: TestResult,
): Promise<void> {
  const { problem, ...run } = result;
  const task_tree = await treeOf(project.repository.commonDir, tip);
  recordRunOfTask(project.repository, task.id, { ...run, task_tree, task_tip: tip });
  logRun(task, run);
  const verdict = verdictOn(result);
  if (verdict)
    enforce(
      { ...verdict, details: [...(verdict.details ?? []), ...(await leftOut(project, task))] },
      () => {},
    );
}

/** The usual reason why tests pass in a worktree and fail in a clone. */
async function leftOut(project: Project, { directory }: Task): Promise<string[]> {
  const stray = existsSync(join(directory, '.git')) ? await strayFilesIn(project, directory) : [];
  return stray.length > 0 ? [`These are ignored, and so in no commit: ${abridge(stray, 10).join(', ')}`] : [];
}
