import type { ProjectCommand } from '../config/commands.ts';
import type { Project } from '../config/load.ts';
import { judgeTrust } from '../gates/rules/test.ts';
import { runTests } from '../gates/tests/run.ts';
import { enforce } from '../gates/verdict.ts';
import { workingTree } from '../git/snapshot.ts';
import type { Warn } from '../store/read.ts';
import { loadTasks, taskVariables } from './record.ts';

/** Tests a checkout as it is, and returns the tree that passed. Writes only there and in the git folder. */
export async function testCheckout(
  project: Project,
  directory: string,
  test: ProjectCommand,
  { echo, warn }: { echo: NodeJS.WritableStream; warn: Warn },
): Promise<string> {
  enforce(judgeTrust(project, test), warn);
  const task = loadTasks(warn).find((each) => each.directory === directory);
  const tree = await workingTree(directory);
  const env = task && taskVariables(task);
  enforce(await runTests(project, test.command, tree, { directory, echo, env }), warn);
  return tree;
}
