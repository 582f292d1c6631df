import { appendFileSync } from 'node:fs';
import type { Project } from '../config/load.ts';
import type { CommandOptions } from '../gates/tests/command.ts';
import { runTests } from '../gates/tests/run.ts';
import type { Verdict } from '../gates/verdict.ts';
import { ensureStateFolder, statePath } from '../store/paths.ts';
import { logEvent } from './log.ts';
import type { Task } from './record.ts';
import { taskVariables } from './record.ts';
/** Runs a task's tests in a directory that holds `tree`. The run goes in the log, and its whole output in a file. */
export async function runTaskTests(
  project: Project,
  task: Task,
  { command, tree }: { command: string; tree: string },
  { directory, echo }: Pick<CommandOptions, 'directory' | 'echo'>,
): Promise<Verdict | undefined> {
  let log: string | null = statePath('tests', `${task.name}-${Date.now()}.log`);
  const keep = (text: string) => {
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
