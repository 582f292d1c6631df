import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { strayFilesIn } from '../checkouts/included.ts';
import { testInCleanCheckout } from '../checks/clean-checkout.ts';
import type { TestRun } from '../checks/records.ts';
import { latestRunsOf } from '../checks/records.ts';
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
  const result = await testInWorktree(project, task.directory, {
    ...request,
    task,
    env: taskVariables(task),
  });
  logRun(task, result);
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
  const isOn = project.settings.gates?.test !== false && testsRunOn(project, 'merge');
  return { project, commit, tip, commands: isOn ? await checkCommands(project, files) : [] };
}

/** Tests what a merge would put on the base, here or on GitHub. The caller holds the repository's merge lock. */
export async function testMerge(
  task: Task,
  { project, commit, tip, commands }: MergeCheck,
  { skip, output }: StepReport,
): Promise<void> {
  if (project.settings.gates?.test === false) return skip('The test gate is off.');
  if (!testsRunOn(project, 'merge')) return skip('Not tested, because test.on leaves out "merge".');
  if (commands.length === 0) return enforce(NOTHING_TO_RUN, skip);
  const refusal = judgeTrust(project, commands);
  const hint = `To accept it, merge at a terminal. Or bring the task up to date, and run in ${task.directory}: ad trust`;
  enforce(refusal && { ...refusal, hint }, skip);

  const result = await testInCleanCheckout(project, commit, commands, {
    task: { ...task, tree: await treeOf(project.repository.commonDir, tip) },
    env: taskVariables(task),
    show: output,
    mayReuse: latestRunsOf([task]).get(task.id)?.passed !== false,
  });
  if (result === 'passed before') return skip('It has passed in a clean checkout already.');
  logRun(task, result);
  const verdict = verdictOn(result);
  enforce(
    verdict && { ...verdict, details: [...(verdict.details ?? []), ...(await leftOut(project, task))] },
    skip,
  );
}

/** The usual reason why tests pass in a worktree and fail in a clone. */
async function leftOut(project: Project, { directory }: Task): Promise<string[]> {
  const stray = existsSync(join(directory, '.git')) ? await strayFilesIn(project, directory) : [];
  return stray.length > 0 ? [`These are ignored, and so in no commit: ${abridge(stray, 10).join(', ')}`] : [];
}
