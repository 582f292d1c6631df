import { Failure } from '../errors.ts';
import { remoteUrls } from '../git/remotes.ts';
import { FIELDS, type LivePullRequest, readAnswers } from './answers.ts';
import { gh } from './run.ts';

/** A hook that times out lets the command through, so the network gets little time. */
const GATE_PATIENCE_MS = 2500;

/** `selector` is a number or a URL. */
export async function viewPullRequest(cwd: string, selector: string): Promise<LivePullRequest> {
  const [found] = readAnswers(await gh(cwd, ['pr', 'view', '--json', FIELDS, '--', selector]));
  if (found) return found;
  throw new Failure(`There is no pull request ${selector}.`, { hint: 'See what there is with: gh pr list' });
}

/** A branch's open pull request, else its latest. Names are used again, so one that is over must date from `since`. */
export async function findPullRequest(
  cwd: string,
  branch: string,
  since: string,
): Promise<LivePullRequest | undefined> {
  const listed = await gh(cwd, ['pr', 'list', `--head=${branch}`, '--state=all', '--json', FIELDS]);
  const urls = [...(await remoteUrls(cwd)).values()];
  // A stranger's fork may have a branch of the same name.
  const ours = readAnswers(listed).filter(
    ({ fork }) => !fork || urls.some((url) => isUrlOf(url, `${fork.owner}/${fork.name}`)),
  );
  return (
    ours.find(({ state }) => state === 'open') ?? ours.find(({ createdAt }) => createdAt >= Date.parse(since))
  );
}

/** Whether a remote's URL leads to `owner/name`. */
export function isUrlOf(url: string, repository: string): boolean {
  const path = url.replace(/(\.git)?\/?$/, '').replaceAll(':', '/');
  return path.toLowerCase().endsWith(`/${repository.toLowerCase()}`);
}

export interface Proposal {
  base: string;
  /** Left out, gh finds where the current branch was pushed. */
  head?: string;
  title: string;
  body: string;
  draft?: boolean;
}

/** Returns its URL. */
export async function createPullRequest(
  cwd: string,
  { base, head, title, body, draft }: Proposal,
): Promise<string> {
  const args = ['pr', 'create', `--base=${base}`, `--title=${title}`, '--body-file=-'];
  if (head) args.push(`--head=${head}`);
  if (draft) args.push('--draft');
  return (await gh(cwd, args, { input: body })).split('\n').at(-1) ?? '';
}

/** GitHub refuses if the branch is no longer at `commit`. */
export async function mergePullRequest(
  cwd: string,
  url: string,
  strategy: 'rebase' | 'squash' | 'merge',
  commit: string,
): Promise<void> {
  await gh(cwd, ['pr', 'merge', `--${strategy}`, `--match-head-commit=${commit}`, '--', url]);
}

/** One field of an open pull request, if `gh` can tell in time for a gate. */
export async function askGitHub(
  cwd: string,
  field: string,
  ...selector: string[]
): Promise<string | undefined> {
  const query = ['--json', `${field},state`, '--jq', `select(.state == "OPEN").${field}`];
  const answer = gh(cwd, ['pr', 'view', ...selector, ...query], { timeout: GATE_PATIENCE_MS });
  return (await answer.catch(() => undefined)) || undefined;
}
