import { testInCleanCheckout, withMergeLock } from '../../checks/clean-checkout.ts';
import { testInWorktree, unlikeClone } from '../../checks/run.ts';
import { checkCommands } from '../../config/commands.ts';
import type { Project } from '../../config/load.ts';
import { scratchCommit } from '../../git/snapshot.ts';
import { judgeTrust, verdictOn } from '../rules/test.ts';
import { taskIdIn } from '../scope.ts';
import type { Verdict } from '../verdict.ts';

/** Runs the tests from a git hook: in its checkout, unless work is landing and that is unlike a clone. */
export async function testInHook(
  project: Project,
  directory: string,
  { command, tree, lands }: { command: string; tree: string; lands?: boolean },
): Promise<Verdict | undefined> {
  const show = (text: string) => void process.stderr.write(text);
  const id = taskIdIn(directory);
  const request = { show, isEchoed: true, task: id ? { id } : undefined };
  const needsClean = lands && (await unlikeClone(project, directory)).length > 0;
  show(`ad: running the tests${needsClean ? ' in a clean checkout' : ''}: ${command}\n`);
  if (!needsClean) return verdictOn(await testInWorktree(project, directory, { ...request, command, tree }));

  const commands = await checkCommands(project, directory);
  const commit = await scratchCommit(directory, tree, ['HEAD'], 'merged');
  const test = () => testInCleanCheckout(project, commit, commands, request);
  return judgeTrust(project, commands) ?? verdictOn(await withMergeLock(project.repository, test));
}
