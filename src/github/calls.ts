import { execa } from 'execa';
import { Failure } from '../errors.ts';
import { remoteUrls } from '../git/remotes.ts';
import { withoutRepositoryVariables } from '../git/run.ts';
import { caller, stopIfCancelled } from '../host/caller.ts';
import { findProgram } from '../host/programs.ts';
import { FIELDS, type LivePullRequest, readAnswers } from './answers.ts';

const PATIENCE_MS = 60_000;
/** gh's exit code when nobody is signed in. */
const SIGNED_OUT = 4;

/** Runs gh without prompts, and returns what it printed. A failure names its cause and what mends it. */
export async function gh(
  cwd: string,
  args: string[],
  { input = '', timeout = PATIENCE_MS }: { input?: string; timeout?: number } = {},
): Promise<string> {
  if (!findProgram('gh')) {
    throw new Failure('Pull requests need the GitHub CLI, and gh is not on PATH.', {
      hint: 'Install it from https://cli.github.com, then run: gh auth login',
    });
  }
  const env = {
    ...withoutRepositoryVariables(caller().env),
    GH_PROMPT_DISABLED: '1',
    GH_NO_UPDATE_NOTIFIER: '1',
    // Any of these would colour the JSON.
    GH_FORCE_TTY: undefined,
    CLICOLOR_FORCE: undefined,
  };
  const options = {
    cwd,
    env,
    extendEnv: false,
    input,
    timeout,
    cancelSignal: caller().signal,
    reject: false,
  };
  const { exitCode, stdout, stderr, originalMessage } = await execa('gh', args, options);
  if (exitCode === 0) return stdout.trim();
  stopIfCancelled();
  if (exitCode === SIGNED_OUT)
    throw new Failure('gh is not signed in to GitHub.', { hint: 'Run: gh auth login' });
  throw new Failure(`gh ${args.slice(0, 2).join(' ')} failed.`, {
    details: (stderr.trim() || originalMessage || 'It gave no answer in time.').split('\n'),
    hint: /HTTP 401/.test(stderr)
      ? 'Sign in again: gh auth login'
      : 'Mend that, then try again. To check the connection and the account, run: gh auth status',
  });
}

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

interface Proposal {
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
