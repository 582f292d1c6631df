import type { Consultation, Gatekeeper, Ruling } from '../agents/adapter.ts';
import { messageOf } from '../errors.ts';
import { judgeCommand } from '../gates/commands/judge.ts';
import { rulingOf } from '../gates/commands/ruling.ts';
import type { PullRequestFacts } from '../gates/commands/step.ts';
import { type CheckoutFacts, RepositoryFacts } from '../gates/commands/world.ts';
import { keepGitHooks } from '../gates/git-hooks/keep.ts';
import { delegationAdvice } from '../gates/rules/codex.ts';
import type { Verdict } from '../gates/verdict.ts';
import { currentDirectory } from '../host/caller.ts';

/** Answers an agent that has stopped to ask the gates. */
export async function checkCommand(question: Consultation, { canAsk }: Gatekeeper): Promise<Ruling> {
  const directory = question.directory ?? currentDirectory();
  if (question.about === 'approved plan') {
    const place = await new RepositoryFacts(() => {}).placeOf(directory);
    return { advice: place && delegationAdvice(place, place.project.settings) };
  }
  const pullRequest = () => pullRequestOf(question.session);
  const { verdicts, places } = await judgeCommand({ command: question.command, directory, pullRequest });
  const willRun = verdicts.every(({ decision }) => decision !== 'deny');
  return rulingOf([...verdicts, ...(willRun ? await keepHooksIn(places) : [])], canAsk);
}

async function pullRequestOf(id: string | undefined): Promise<PullRequestFacts> {
  const { loadSessions } = await import('./current.ts');
  const session = (await loadSessions([], () => {})).find(({ session_id }) => session_id === id);
  const isOpen = session?.pinned_state === 'pr';
  return { skillActive: isOpen, url: (isOpen && session.pr_url) || undefined };
}

/** An earlier command, such as `npm install`, may have put another tool's hooks in place of ours. */
async function keepHooksIn(places: Set<CheckoutFacts>): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const { project } of places) {
    try {
      await keepGitHooks(project);
    } catch (error) {
      verdicts.push({
        gate: 'ad',
        decision: 'warn',
        message: `The git hooks could not be checked: ${messageOf(error)}`,
      });
    }
  }
  return verdicts;
}
