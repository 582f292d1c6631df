import { isDeepStrictEqual } from 'node:util';
import { remoteUrls, requirePushRemote } from '../../git/remotes.ts';
import type { LivePullRequest } from '../../github/answers.ts';
import { findPullRequest, isUrlOf, viewPullRequest } from '../../github/calls.ts';
import { type PullRequest, pullRequestSchema } from '../../github/pull-request.ts';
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
  pullRequest: PullRequest,
  { unlessChanged = false } = {},
): Promise<void> {
  return updateTask(task, (stored) =>
    unlessChanged && !isDeepStrictEqual(stored.pull_request, task.pull_request)
      ? {}
      : { pull_request: pullRequestSchema.parse(pullRequest) },
  );
}

/** The remote of the repository that a pull request would merge into. */
export async function baseRemoteOf(cwd: string, { url, base }: LivePullRequest): Promise<string> {
  const repository = url.split('/').slice(-4, -2).join('/');
  const [name] = [...(await remoteUrls(cwd))].find(([, address]) => isUrlOf(address, repository)) ?? [];
  return name ?? requirePushRemote(cwd, base);
}
