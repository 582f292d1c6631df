import type { PullRequest } from '../../github/pull-request.ts';
import type { Session } from '../../sessions/record.ts';
import type { Pin } from '../../sessions/states.ts';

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
