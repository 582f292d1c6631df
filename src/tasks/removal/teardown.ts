import { teardownCommands } from '../../config/commands.ts';
import { loadProject } from '../../config/load.ts';
import { Failure, messageOf } from '../../errors.ts';
import { runCommand } from '../../gates/tests/command.ts';
import { timeoutOf } from '../../gates/tests/run.ts';
import type { Warn } from '../../store/read.ts';
import { ifTrusted } from '../creation/setup.ts';
import { type Task, taskVariables } from '../record.ts';
import { worktreeStateOf } from '../worktree-state.ts';

/** Runs `worktrees.teardown`. A failure keeps the task, which may be the only clue to what is still up. */
export async function tearDown(task: Task, { force, note }: { force?: boolean; note: Warn }): Promise<void> {
  try {
    await runTeardown(task, note);
  } catch (error) {
    if (!force || !(error instanceof Failure)) throw error;
    note(messageOf(error));
  }
}

async function runTeardown(task: Task, note: Warn): Promise<void> {
  const project = await loadProject(task.repository, () => {});
  const commands = ifTrusted(project, teardownCommands(project), note) ?? [];
  if (commands.length === 0) return;
  if (task.fork) return note("Skipped the teardown, which could run the fork's code.");
  if (!(await worktreeStateOf(task)).present)
    return note('Skipped the teardown, since the worktree is gone.');
  for (const command of commands) {
    const { fault, tail } = await runCommand(command, {
      directory: task.directory,
      timeoutSeconds: timeoutOf(project),
      env: taskVariables(task),
    });
    if (!fault) continue;
    throw new Failure(`The teardown of ${task.name} failed: "${command}" ${fault}.`, {
      code: 'teardown_failed',
      fault: 'machine',
      details: tail,
      hint: `Its worktree and branch are kept. Try again, or go ahead with: ad rm --force ${task.name}`,
    });
  }
}
