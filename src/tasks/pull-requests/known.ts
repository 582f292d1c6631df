import { isDeepStrictEqual } from 'node:util';
import { remoteUrls, requirePushRemote } from '../../git/remotes.ts';
import type { LivePullRequest } from '../../github/answers.ts';
import { addressOf } from '../../github/api.ts';
import { findPullRequest, isUrlOf, viewPullRequest } from '../../github/calls.ts';
import { type PullRequest, pullRequestSchema } from '../../github/pull-request.ts';
import type { Session } from '../../sessions/record.ts';
import type { Pin } from '../../sessions/states.ts';
import type { Task } from '../record.ts';
import { updateTask } from '../update.ts';

/** Asks GitHub about a task's pull request. One that is over gives way to a newer one from the same branch. */
export async function lookUpPullRequest(task: Task): Promise<LivePullRequest | undefined> {
  const { pull_request: known, repository, branch, created_at, fork } = task;
  const current = known && (await viewPullRequest(repository.root, known.url));
  if (current?.state === 'open' || fork) return current;
  return (await findPullRequest(repository.root, branch, created_at)) ?? current;
}

/** `unlessChanged` keeps a slow answer from overwriting what was recorded since `task` was read. */
export function recordPullRequest(
  task: Task,
  pullRequest: LivePullRequest,
  { unlessChanged = false } = {},
): Promise<void> {
  return updateTask(task, (stored) =>
    unlessChanged && !isDeepStrictEqual(stored.pull_request, task.pull_request)
      ? {}
      : {
          pull_request: pullRequestSchema.parse(pullRequest),
          merged_head: pullRequest.state === 'merged' ? pullRequest.head.commit : undefined,
        },
  );
}

/** The remote of the repository that a pull request would merge into. */
export async function baseRemoteOf(cwd: string, { url, base }: LivePullRequest): Promise<string> {
  const repository = url.split('/').slice(-4, -2).join('/');
  const [name] = [...(await remoteUrls(cwd))].find(([, address]) => isUrlOf(address, repository)) ?? [];
  return name ?? requirePushRemote(cwd, base);
}

/** Where to fetch the base from. In a clone that knows only the fork, that is a URL. */
export async function baseSourceOf(cwd: string, pullRequest: LivePullRequest): Promise<string> {
  const remote = await baseRemoteOf(cwd, pullRequest);
  const { fork, url } = pullRequest;
  const address = (await remoteUrls(cwd)).get(remote) ?? '';
  if (!fork || !isUrlOf(address, `${fork.owner}/${fork.name}`)) return remote;
  const { owner, name } = addressOf(url);
  return address.replace(/[^/:]+\/[^/]+\/?$/, () => `${owner}/${name}.git`);
}

type Pinning = Pick<Session, 'pinned_state' | 'pr_url'>;

export const PIN_OF: Record<PullRequest['state'], Pin | null> = {
  open: 'pr',
  merged: 'merged',
  closed: null,
};

/** The pin that a session should have. The task keeps the pull request, since it outlives its sessions. */
export function pinningOf(session: Pinning | undefined, pullRequest: PullRequest | undefined): Pinning {
  const own = { pinned_state: session?.pinned_state ?? null, pr_url: session?.pr_url ?? null };
  if (!pullRequest) return own;
  const { state, url } = pullRequest;
  if (state === 'closed') return own.pr_url ? { pinned_state: null, pr_url: null } : own;
  const preparesAnother = state === 'merged' && own.pinned_state === 'pr' && !own.pr_url;
  return preparesAnother ? own : { pinned_state: PIN_OF[state], pr_url: url };
}
