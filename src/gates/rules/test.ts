import { latestRun } from '../../checks/records.ts';
import type { TestResult } from '../../checks/run.ts';
import { withAcceptedChangeIn } from '../../config/changed.ts';
import { describeCommand, type ProjectCommand, testCommand } from '../../config/commands.ts';
import { DEFAULTS } from '../../config/defaults.ts';
import type { Project } from '../../config/load.ts';
import type { TestOccasion } from '../../config/schema.ts';
import { untrusted } from '../../config/trust.ts';
import type { Verdict } from '../verdict.ts';

export const NAME_A_COMMAND = 'Name one in .ad.toml: [test] command = "…"';

export const NOTHING_TO_RUN: Verdict = {
  gate: 'test',
  decision: 'warn',
  message: 'No test command was found, so nothing was tested.',
  hint: NAME_A_COMMAND,
};

interface TestFacts {
  /** The tree that must have passed; nothing if it cannot be known beforehand. */
  tree: string | undefined;
  /** Where to look for a test command if the primary checkout suggests none. */
  worktree?: string;
  /** It is about to become a protected branch's, so a pass must hold for a clone too. */
  lands?: boolean;
  /** Runs the tests on that tree. A caller that may not run them gives its refusal instead. */
  otherwise(command: string, project: Project): Promise<Verdict | undefined>;
}

/** Whether `test.on` asks for the tests at this point. */
export function testsRunOn({ settings }: Project, occasion: TestOccasion): boolean {
  return (settings.test?.on ?? DEFAULTS['test.on']).includes(occasion);
}

/** A tree goes on only if it has passed the project's tests. */
export async function judgeTests(given: Project, facts: TestFacts): Promise<Verdict | undefined> {
  if (given.settings.gates?.test === false) return undefined;
  const project = await withAcceptedChangeIn(given, facts.worktree);
  const test = await testCommand(project, facts.worktree);
  if (!test) return NOTHING_TO_RUN;
  const refusal = judgeTrust(project, [test]);
  if (refusal) return refusal;
  const run = facts.tree ? latestRun(project.repository, facts.tree, test.command) : undefined;
  const doubts = (run?.passed && facts.lands && run.unlike_clone) || [];
  if (run?.passed && doubts.length === 0) return undefined;
  const verdict = await facts.otherwise(test.command, project);
  if (!verdict || doubts.length === 0) return verdict;
  const why = `It has passed only with what a clone lacks: ${doubts.join(', ')}.`;
  return {
    ...verdict,
    details: [...(verdict.details ?? []), why],
    hint: 'Land it with "ad merge", which tests in a clean checkout.',
  };
}

export function verdictOn(result: TestResult | 'passed before'): Verdict | undefined {
  return typeof result === 'object' && result.problem
    ? { gate: 'test', decision: 'deny', ...result.problem }
    : undefined;
}

export function judgeTrust({ repository }: Project, commands: ProjectCommand[]): Verdict | undefined {
  const unseen = untrusted(repository, commands);
  if (unseen.length === 0) return undefined;
  const which = unseen.some(({ purpose }) => purpose === 'test') ? 'test' : 'set-up';
  return {
    gate: 'test',
    decision: 'deny',
    fault: 'user',
    message: `The ${which} command comes from the repository, and the user has not accepted it yet.`,
    details: unseen.map(describeCommand),
    hint: 'To accept it, run: ad trust',
  };
}
