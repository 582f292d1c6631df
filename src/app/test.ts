import * as z from 'zod/mini';
import { testCommand } from '../config/commands.ts';
import { loadProject } from '../config/load.ts';
import { Failure, hasCode, Misuse, messageOf } from '../errors.ts';
import { judgeTrust, NAME_A_COMMAND } from '../gates/rules/test.ts';
import { runTests } from '../gates/tests/run.ts';
import { enforce } from '../gates/verdict.ts';
import { workingTree } from '../git/snapshot.ts';
import { runTaskTests } from '../tasks/checks.ts';
import { restoreHooks } from '../tasks/hooks.ts';
import { loadTasks } from '../tasks/record.ts';
import { type Context, refSchema, useCase } from './context.ts';
import { findProject, findTask } from './refs.ts';
import { offerTrust } from './trust.ts';

/** Tests a task's worktree or the caller's checkout as it is, and records a pass for exactly those files. */
export const test = useCase(
  { input: z.object({ ref: refSchema }), result: z.object({ passed: z.boolean(), tree: z.string() }) },
  async (context, { ref }) => {
    const { note, warn, output: echo } = context.progress;
    const { project, worktree: directory } = await (ref === undefined
      ? findProject(context)
      : projectOf(context, ref));
    if (!directory)
      throw new Misuse('There are no files to test here.', { hint: 'Change to a worktree, or name a task.' });
    await restoreHooks(project, note).catch((error) => {
      // An agent's sandbox forbids this, and the watcher does it from outside.
      if (!hasCode(error, 'EROFS', 'EACCES', 'EPERM'))
        warn(`Could not check the git hooks: ${messageOf(error)}`);
    });
    const found = await testCommand(project, directory);
    if (!found) throw new Failure('No test command was found.', { hint: NAME_A_COMMAND });
    await offerTrust(context, project.repository, [found]);
    enforce(judgeTrust(project, found), warn);

    const task = loadTasks(warn).find((each) => each.directory === directory);
    const [{ command }, tree] = [found, await workingTree(directory)];
    const verdict = await (task
      ? runTaskTests(project, task, { command, tree }, { directory, echo })
      : runTests(project, command, tree, { directory, echo }));
    enforce(verdict, warn);
    return { passed: true, tree };
  },
);

async function projectOf(context: Context, ref: string): ReturnType<typeof findProject> {
  const task = await findTask(context, ref);
  return { project: await loadProject(task.repository, context.progress.warn), worktree: task.directory };
}
