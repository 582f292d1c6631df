import { describeCommand, type ProjectCommand, testCommand } from '../../config/commands.ts';
import { DEFAULTS } from '../../config/defaults.ts';
import type { Project } from '../../config/load.ts';
import type { TestOccasion } from '../../config/schema.ts';
import { untrusted } from '../../config/trust.ts';
import { hasPassed } from '../tests/passes.ts';
import type { Verdict } from '../verdict.ts';

export const NAME_A_COMMAND = 'Name one in .ad.toml: [test] command = "…"';

interface TestFacts {
  /** The tree that must have passed; nothing if it cannot be known beforehand. */
  tree: string | undefined;
  /** Where to look for a test command if the primary checkout suggests none. */
  worktree?: string;
  /** Runs the tests on that tree. A caller that may not run them gives its refusal instead. */
  otherwise(command: string): Promise<Verdict | undefined>;
}

/** Whether `test.on` asks for the tests at this point. */
export function testsRunOn({ settings }: Project, occasion: TestOccasion): boolean {
  return (settings.test?.on ?? DEFAULTS['test.on']).includes(occasion);
}

/** A tree goes on only if it has passed the project's tests. */
export async function judgeTests(project: Project, facts: TestFacts): Promise<Verdict | undefined> {
  if (project.settings.gates?.test === false) return undefined;
  const test = await testCommand(project, facts.worktree);
  if (!test) {
    return {
      gate: 'test',
      decision: 'warn',
      message: 'No test command was found, so nothing was tested.',
      hint: NAME_A_COMMAND,
    };
  }
  const refusal = judgeTrust(project, test);
  if (refusal) return refusal;
  if (facts.tree && hasPassed(project.repository, facts.tree, test.command)) return undefined;
  return facts.otherwise(test.command);
}

export function judgeTrust({ repository }: Project, test: ProjectCommand): Verdict | undefined {
  if (untrusted(repository, [test]).length === 0) return undefined;
  return {
    gate: 'test',
    decision: 'deny',
    fault: 'user',
    message: 'The test command comes from the repository, and the user has not accepted it yet.',
    details: [describeCommand(test)],
    hint: 'To accept it, run: ad trust',
  };
}
