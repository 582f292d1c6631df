import { askGitHub, readPullRequestCall } from '../commands/gh-call.ts';
import type { Step } from '../commands/step.ts';
import type { Verdict } from '../verdict.ts';

/** Pull requests are opened through the `pr` skill, which lints and tests first. */
export async function judgePullRequest({
  call,
  place,
  settings,
  pullRequest,
}: Step): Promise<Verdict | undefined> {
  if (settings.gates?.pr_skill === false || !readPullRequestCall(call, 'create', 'new')) return undefined;
  const { skillActive, url: recorded } = await pullRequest();
  if (skillActive && !recorded) return undefined;
  const url = recorded ?? (place && (await askGitHub(place.directory, 'url')));
  const refusal = { gate: 'pr-skill', decision: 'deny' } as const;
  if (url)
    return {
      ...refusal,
      message: `This branch has a pull request already: ${url}`,
      hint: 'Push to update it.',
    };
  return {
    ...refusal,
    message: 'Pull requests are opened through the pr skill, which lints and tests first.',
    hint: 'Ask the user to invoke that skill, or to open the pull request themselves.',
  };
}
