import { askGitHub } from '../../github/calls.ts';
import type { JudgedCall } from '../commands/facts.ts';
import { readPullRequestCall } from '../commands/gh-call.ts';
import type { Verdict } from '../verdict.ts';

/** Pull requests are opened through `ad pr` or the `pr` skill, which lint and test first. */
export async function judgePullRequest({
  call,
  place,
  settings,
  pullRequest,
}: JudgedCall): Promise<Verdict | undefined> {
  if (settings.gates?.pr_skill === false || !readPullRequestCall(call, 'create', 'new')) return undefined;
  const { skillActive, url: recorded } = await pullRequest();
  if (skillActive && !recorded) return undefined;
  const url = recorded ?? (place && (await askGitHub(place.directory, 'url')));
  const refusal = { gate: 'pr-skill', decision: 'deny' } as const;
  if (url)
    return {
      ...refusal,
      message: `This branch has a pull request already: ${url}`,
      hint: 'To test and push new commits to it, run: ad pr',
    };
  return {
    ...refusal,
    message: 'Pull requests are opened through "ad pr" or the pr skill, which lint and test first.',
    hint: 'Run: ad pr --title <title> --body <description>',
  };
}
