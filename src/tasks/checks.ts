import { appendFileSync } from 'node:fs';
import type { Project } from '../config/load.ts';
import { judgeMessage } from '../gates/rules/commit-lint.ts';
import { judgeTests } from '../gates/rules/test.ts';
import type { CommandOptions } from '../gates/tests/command.ts';
import { runTests } from '../gates/tests/run.ts';
import { enforce, type Verdict } from '../gates/verdict.ts';
import { treeOf } from '../git/branches.ts';
import { ensureStateFolder, statePath } from '../store/paths.ts';
import { logEvent } from './log.ts';
import type { StepReport } from './progress.ts';
import { type Task, taskVariables } from './record.ts';

/** Refuses the first of a task's commit messages that breaks the rules. */
export async function lintMessages(
  project: Project,
  { directory, base }: Task,
  messages: string[],
): Promise<void> {
  for (const message of messages) {
    const verdict = await judgeMessage(project, message.trim());
    const hint = `Reword it in ${directory} with: git rebase -i ${base}\n${verdict?.hint}`;
    // Its warnings were shown when it was committed.
    enforce(verdict && { ...verdict, hint }, () => {});
  }
}

/** Runs a task's tests in a directory that holds `tree`. The run goes in the log, and its whole output in a file. */
export async function runTaskTests(
  project: Project,
  task: Task,
  { command, tree }: { command: string; tree: string },
  { directory, echo, show }: Pick<CommandOptions, 'directory' | 'echo'> & { show?: StepReport['output'] },
): Promise<Verdict | undefined> {
  let log: string | null = statePath('tests', `${task.name}-${Date.now()}.log`);
  const keep = (text: string) => {
    show?.(text);
    try {
      if (text === '') ensureStateFolder('tests');
      if (log) appendFileSync(log, text, { mode: 0o600 });
    } catch {
      // The tests must run on a full disk too, and in an agent's sandbox.
      log = null;
    }
  };
  keep('');
  const env = { ...taskVariables(task), AD_WORKTREE: directory };
  const verdict = await runTests(project, command, tree, { directory, env, echo, keep });
  logEvent(task, { type: 'tested', passed: !verdict, tree, log });
  return verdict;
}

/** Lets a task's commit go on only if its tree has passed. `run` runs the tests if no pass is recorded. */
export async function requirePass(
  project: Project,
  { repository, directory }: Task,
  commit: string,
  { skip }: StepReport,
  run: (tests: { command: string; tree: string }) => Promise<Verdict | undefined>,
): Promise<void> {
  if (project.settings.gates?.test === false) return skip('The test gate is off.');
  const tree = await treeOf(repository.commonDir, commit);
  const otherwise = (command: string) => run({ command, tree });
  enforce(await judgeTests(project, { tree, worktree: directory, otherwise }), skip);
}
