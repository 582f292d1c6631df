import type { Project } from '../../config/load.ts';
import { askGit, entries, git } from '../../git/run.ts';
import { workingTree } from '../../git/snapshot.ts';
import { abridge } from '../../text/plain.ts';
import { judgeTests } from '../rules/test.ts';
import type { Verdict } from '../verdict.ts';

/** The test gate inside a git hook. The tests run there and then, if the checkout holds exactly that tree. */
export function judgeTree(
  project: Project,
  directory: string,
  tree: string,
  hint: string,
): Promise<Verdict | undefined> {
  const otherwise = async (command: string): Promise<Verdict | undefined> => {
    const hasFiles = (await askGit(directory, ['rev-parse', '--is-inside-work-tree'])) === 'true';
    const held = hasFiles ? await workingTree(directory) : undefined;
    if (held === tree) {
      const { runTests } = await import('../tests/run.ts');
      process.stderr.write(`ad: running the tests: ${command}\n`);
      return runTests(project, command, tree, { directory, echo: process.stderr });
    }
    const differing = held ? await git(directory, ['diff-tree', '-r', '-z', '--name-only', tree, held]) : '';
    return {
      gate: 'test',
      decision: 'deny',
      message:
        'This tree has not passed the tests, and they cannot run here, where the files differ from it.',
      details: abridge(entries(differing)),
      hint,
    };
  };
  return judgeTests(project, { tree, worktree: directory, otherwise });
}
