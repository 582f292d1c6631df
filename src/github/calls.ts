import * as z from 'zod/mini';
import { Failure } from '../errors.ts';
import { remoteUrls } from '../git/remotes.ts';
import { askGit } from '../git/run.ts';
import { caller } from '../host/caller.ts';
import { forkOf, type LivePullRequest, loadPullRequest, sourceSchema } from './answers.ts';
import { addressOf, readAnswer, request } from './api.ts';
import { type GhOptions, ghFailure, isRateLimit, RateLimited, tryGh } from './run.ts';

/** Runs gh, and returns what it printed. A failure names its cause and what mends it. */
export async function gh(cwd: string, args: string[], options?: GhOptions): Promise<string> {
  const { ok, stdout, complaint } = await tryGh(cwd, args, options);
  if (ok) return stdout.trim();
  if (!isRateLimit(complaint)) throw ghFailure(args.slice(0, 2).join(' '), complaint);
  throw new RateLimited(/API rate limit/i.test(complaint) ? await timeToReset(cwd, args) : undefined);
}

/** gh does not say when the primary limit ends. Asking for that counts against no primary limit. */
async function timeToReset(cwd: string, args: string[]): Promise<number | undefined> {
  const host = args.flatMap((arg) => /^https:\/\/([^/]+)\//.exec(arg)?.[1] ?? []).at(-1);
  const query = ['rate_limit', '--jq', '.resources.graphql | select(.remaining == 0).reset'];
  const { stdout } = await tryGh(cwd, ['api', ...query, ...(host ? [`--hostname=${host}`] : [])]);
  const wait = Number(stdout) * 1000 - Date.now();
  return wait > 0 ? wait : undefined;
}

/** A hook that times out lets the command through, so the network gets little time. */
const GATE_PATIENCE_MS = 2500;

const urlSchema = z.object({ url: z.string() });

/** `selector` is a number or a URL. */
export async function viewPullRequest(cwd: string, selector: string): Promise<LivePullRequest> {
  if (/^https?:/.test(selector)) return loadPullRequest(cwd, selector);
  // Only gh knows which repository a number belongs to.
  const { url } = readAnswer(urlSchema, await gh(cwd, ['pr', 'view', '--json=url', '--', selector]));
  return loadPullRequest(cwd, url);
}

const listedSchema = z.extend(sourceSchema, { url: z.string(), state: z.string(), createdAt: z.string() });

/** A branch's open pull request, else its latest. Names are used again, so one that is over must date from `since`. */
export async function findPullRequest(
  cwd: string,
  branch: string,
  since: string,
): Promise<LivePullRequest | undefined> {
  const fields = Object.keys(listedSchema.shape).join(',');
  const listed = await gh(cwd, ['pr', 'list', `--head=${branch}`, '--state=all', '--json', fields]);
  const urls = [...(await remoteUrls(cwd)).values()];
  // A stranger's fork may have a branch of the same name.
  const ours = readAnswer(z.array(listedSchema), listed).filter((each) => {
    const fork = forkOf(each);
    return !fork || urls.some((url) => isUrlOf(url, `${fork.owner}/${fork.name}`));
  });
  const found =
    ours.find(({ state }) => state === 'OPEN') ??
    ours.find(({ createdAt }) => Date.parse(createdAt) >= Date.parse(since));
  return found && loadPullRequest(cwd, found.url);
}

/** The `owner/name` that a URL ends in. */
function repositoryIn(url: string): string {
  return url
    .replace(/(\.git)?\/?$/, '')
    .split(/[/:]/)
    .slice(-2)
    .join('/');
}

/** Whether a remote's URL leads to `owner/name`. */
export function isUrlOf(url: string, repository: string): boolean {
  return repositoryIn(url).toLowerCase() === repository.toLowerCase();
}

interface Proposal {
  base: string;
  /** Where the branch was pushed. `remote` is a remote's name or a URL. */
  head: { remote: string; branch: string };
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
  args.push(`--head=${await labelOf(cwd, head)}`);
  if (draft) args.push('--draft');
  return (await gh(cwd, args, { input: body })).split('\n').at(-1) ?? '';
}

/** A fork's branch goes by `owner:branch`. gh would look for it among remote-tracking refs, which a clone may lack. */
async function labelOf(cwd: string, { remote, branch }: Proposal['head']): Promise<string> {
  if (await isOnlyRepository(cwd, remote)) return branch;
  const urlOf = async (repository?: string) =>
    readAnswer(
      urlSchema,
      await gh(cwd, ['repo', 'view', '--json=url', ...(repository ? ['--', repository] : [])]),
    ).url;
  const pushedTo = repositoryIn((await askGit(cwd, ['remote', 'get-url', '--push', '--', remote])) ?? remote);
  const target = await urlOf(caller().env.GH_REPO);
  if (isUrlOf(target, pushedTo)) return branch;
  // The remote may still have the name from before a renaming or a transfer.
  const source = await urlOf(`${new URL(target).origin}/${pushedTo}`);
  return source === target ? branch : `${repositoryIn(source).split('/')[0]}:${branch}`;
}

/** Whether gh has no other repository to choose, which saves asking it. */
async function isOnlyRepository(cwd: string, remote: string): Promise<boolean> {
  const listed = await askGit(cwd, [
    'config',
    '--name-only',
    '--get-regexp',
    '^remote\\..*\\.(url|pushurl|gh-resolved)$',
  ]);
  return listed === `remote.${remote}.url` && !caller().env.GH_REPO;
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

/** Gives a pull request another base, which must be on GitHub already. */
export async function retargetPullRequest(cwd: string, url: string, base: string): Promise<void> {
  const { host, owner, name, number } = addressOf(url);
  // `gh pr edit` also reads reviewers and projects, which takes scopes that a token may lack.
  const args = ['--method=PATCH', `repos/${owner}/${name}/pulls/${number}`, `--raw-field=base=${base}`];
  const { ok, status, complaint } = await request(cwd, host, args);
  if (ok) return;
  if (status !== 422) throw ghFailure('api', complaint);
  throw new Failure(`GitHub will not move #${number} to ${base}.`, {
    details: complaint.split('\n'),
    hint: `Check that #${number} is open, and that ${base} has been pushed.`,
  });
}

/** One field of an open pull request, if `gh` can tell in time for a gate. */
export async function askGitHub(
  cwd: string,
  field: string,
  ...selector: string[]
): Promise<string | undefined> {
  const query = ['--json', `${field},state`, '--jq', `select(.state == "OPEN").${field}`];
  const asked = tryGh(cwd, ['pr', 'view', ...selector, ...query], { timeout: GATE_PATIENCE_MS });
  const answer = await asked.catch(() => undefined);
  return (answer?.ok && answer.stdout.trim()) || undefined;
}
