import type { GateAnswer, Gatekeeper, GateQuestion } from '../agents/adapter.ts';
import { messageOf } from '../errors.ts';
import { type CheckoutFacts, type PullRequestFacts, RepositoryFacts } from '../gates/commands/facts.ts';
import { judgeCommand } from '../gates/commands/judge.ts';
import { keepGitHooks } from '../gates/git-hooks/keep.ts';
import { delegationAdvice } from '../gates/rules/codex.ts';
import type { Verdict } from '../gates/verdict.ts';
import { currentDirectory } from '../host/caller.ts';

/** Answers an agent that has stopped to ask the gates. */
export async function checkCommand(question: GateQuestion, { canAsk }: Gatekeeper): Promise<GateAnswer> {
  const directory = question.directory ?? currentDirectory();
  if (question.about === 'approved plan') {
    const place = await new RepositoryFacts(() => {}).placeOf(directory);
    return { advice: place && delegationAdvice(place, place.project.settings) };
  }
  const pullRequest = () => pullRequestOf(question.session);
  const { verdicts, places } = await judgeCommand({ command: question.command, directory, pullRequest });
  const willRun = verdicts.every(({ decision }) => decision !== 'deny');
  return answerOf([...verdicts, ...(willRun ? await keepHooksIn(places) : [])], canAsk);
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

function spelledOut({ gate, decision, message, details = [], hint }: Verdict): string {
  const headline = decision === 'warn' ? `ad: ${message}` : `ad (${gate}): ${message}`;
  return [headline, ...details.map((detail) => `- ${detail}`), ...(hint ? [hint] : [])].join('\n');
}

/** The verdicts on a command as one answer. The strictest decides, and all that it applies to are named. */
function answerOf(verdicts: Verdict[], canAsk: boolean): GateAnswer {
  const textOf = (decision: Verdict['decision']) =>
    verdicts
      .filter((verdict) => verdict.decision === decision)
      .map(spelledOut)
      .join('\n\n');
  const [denied, asked, warning] = [textOf('deny'), textOf('ask'), textOf('warn') || undefined];
  if (denied) return { decision: 'deny', reason: denied, warning };
  if (!asked) return { warning };
  if (canAsk) return { decision: 'ask', reason: asked, warning };
  return {
    decision: 'deny',
    reason: `${asked}\nIf it must be done this way, ask the user to run it.`,
    warning,
  };
}
