import { loadBoard } from '../../board/load.ts';
import { requireTask } from '../../board/resolve.ts';
import { testCommand } from '../../config/commands.ts';
import { loadProject } from '../../config/load.ts';
import { Failure, hasCode, Misuse, messageOf } from '../../errors.ts';
import { NAME_A_COMMAND } from '../../gates/rules/test.ts';
import { restoreHooks } from '../../tasks/hooks.ts';
import { testCheckout } from '../../tasks/test.ts';
import { offerTrust } from '../ask.ts';
import { define, REF } from '../define.ts';
import { requireProject } from '../here.ts';
import { note, print, warn } from '../output.ts';
import { requireRow } from '../refs.ts';

export const command = define(
  'test',
  'Run the tests, and record a pass for exactly those files',
  'ad test',
  'ad test login',
)
  .argument('[ref]', `${REF}; left out, this checkout`)
  .action(async (ref: string | undefined, options: { yes?: boolean }) => {
    const { project, worktree } = await (ref === undefined ? requireProject() : projectOf(ref));
    if (!worktree)
      throw new Misuse('There are no files to test here.', { hint: 'Change to a worktree, or name a task.' });
    await restoreHooks(project, note).catch((error) => {
      // An agent's sandbox forbids this, and the watcher does it from outside.
      if (!hasCode(error, 'EROFS', 'EACCES', 'EPERM'))
        warn(`Could not check the git hooks: ${messageOf(error)}`);
    });
    const test = await testCommand(project, worktree);
    if (!test) throw new Failure('No test command was found.', { hint: NAME_A_COMMAND });
    await offerTrust(project.repository, [test], options);
    const tree = await testCheckout(project, worktree, test, { echo: process.stdout, warn });
    print(`The tests passed on tree ${tree.slice(0, 7)}.`);
  });

async function projectOf(ref: string): ReturnType<typeof requireProject> {
  const task = requireTask(await requireRow(await loadBoard(warn), ref));
  return { project: await loadProject(task.repository, warn), worktree: task.directory };
}
