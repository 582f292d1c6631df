import { DEFAULTS } from '../../config/defaults.ts';
import type { Project } from '../../config/load.ts';
import { entries, git } from '../../git/run.ts';
import { workingTree } from '../../git/snapshot.ts';
import { abridge } from '../../text/plain.ts';
import type { Verdict } from '../verdict.ts';
import { type CommandOptions, runCommand } from './command.ts';
import { recordPass } from './passes.ts';

export function timeoutOf({ settings }: Project): number {
  return settings.test?.timeout ?? DEFAULTS['test.timeout'];
}

/** Runs the tests in a directory that holds `tree`, and records a pass for it. */
export async function runTests(
  project: Project,
  command: string,
  tree: string,
  options: Omit<CommandOptions, 'timeoutSeconds'>,
): Promise<Verdict | undefined> {
  const { fault, tail } = await runCommand(command, { ...options, timeoutSeconds: timeoutOf(project) });
  const refusal = { gate: 'test', decision: 'deny' } as const;
  if (fault) {
    const details = options.echo ? [] : tail;
    return {
      ...refusal,
      message: `The tests failed: "${command}" ${fault}.`,
      details,
      hint: 'Mend them, then try again.',
    };
  }
  const rewritten = await filesChangedSince(options.directory, tree);
  if (rewritten.length > 0) {
    return {
      ...refusal,
      message: 'The tests passed, but files changed while they ran, so the pass says nothing of this tree.',
      details: abridge(rewritten),
      hint: 'Commit what the tests write, or keep them from writing it, and try again.',
    };
  }
  recordPass(project.repository, tree, command);
  return undefined;
}

/** New files, such as a coverage report, do not count. */
async function filesChangedSince(directory: string, tree: string): Promise<string[]> {
  const now = await workingTree(directory);
  return entries(
    await git(directory, ['diff-tree', '-r', '-z', '--name-only', '--diff-filter=a', tree, now]),
  );
}
