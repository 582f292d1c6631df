import * as z from 'zod/mini';
import { testInWorktree } from '../checks/run.ts';
import { withAcceptedChangeIn, withChangeIn } from '../config/changed.ts';
import { checkCommands, testCommand } from '../config/commands.ts';
import type { Project } from '../config/load.ts';
import { loadProject, PROJECT_FILE } from '../config/load.ts';
import { Failure, hasCode, Misuse, messageOf } from '../errors.ts';
import { judgeTrust, NAME_A_COMMAND, verdictOn } from '../gates/rules/test.ts';
import { enforce } from '../gates/verdict.ts';
import { requireCheckout } from '../git/repository.ts';
import { workingTree } from '../git/snapshot.ts';
import { requireCurrentDirectory } from '../host/caller.ts';
import { testTask } from '../tasks/checks.ts';
import { restoreHooks } from '../tasks/hooks.ts';
import { loadTasks } from '../tasks/record.ts';
import { type Context, refSchema, useCase } from './context.ts';
import { findTask } from './refs.ts';
import { offerTrust } from './trust.ts';

/** Tests a task's worktree or the caller's checkout as it is, and records a pass for exactly those files. */
export const test = useCase(
  { input: z.object({ ref: refSchema }), result: z.object({ passed: z.boolean(), tree: z.string() }) },
  async (context, { ref }) => {
    const { note, warn, output: echo } = context.progress;
    const named = ref === undefined ? undefined : await findTask(context, ref);
    const { repository, directory } = named ?? (await requireCheckout(requireCurrentDirectory()));
    if (!directory)
      throw new Misuse('There are no files to test here.', { hint: 'Change to a worktree, or name a task.' });
    const task = named ?? loadTasks(warn).find((each) => each.directory === directory);
    const ofBase = await loadProject(repository, warn, task?.base);
    await restoreHooks(ofBase, note).catch((error) => {
      // An agent's sandbox forbids this, and the watcher does it from outside.
      if (!hasCode(error, 'EROFS', 'EACCES', 'EPERM'))
        warn(`Could not check the git hooks: ${messageOf(error)}`);
    });
    const project = await withOwnCommands(context, ofBase, directory);
    const found = await testCommand(project, directory);
    if (!found) throw new Failure('No test command was found.', { hint: NAME_A_COMMAND });
    await offerTrust(context, repository, [found]);
    enforce(judgeTrust(project, [found]), warn);

    const tree = await workingTree(directory);
    const request = {
      command: found.command,
      tree,
      show: (text: string) => void echo?.write(text),
      isEchoed: Boolean(echo),
    };
    const result = await (task
      ? testTask(project, task, request)
      : testInWorktree(project, directory, request));
    enforce(verdictOn(result), warn);
    if (task && result.unlike_clone?.length)
      note(`A merge tests in a clean checkout, without: ${result.unlike_clone.join(', ')}`);
    return { passed: true, tree };
  },
);

/** A worktree that changes how it is tested gets its way once the user agrees. */
async function withOwnCommands(context: Context, project: Project, directory: string): Promise<Project> {
  const changed = await withChangeIn(project, directory);
  if (changed === project) return project;
  await offerTrust(context, project.repository, await checkCommands(changed, directory));
  const accepted = await withAcceptedChangeIn(project, directory);
  if (accepted === project)
    context.progress.note(
      `The commands in its own ${PROJECT_FILE} count once the user has run "ad trust" in ${directory}`,
    );
  return accepted;
}
