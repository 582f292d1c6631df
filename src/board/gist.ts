import { describePullRequest } from '../github/pull-request.ts';
import { adapterOf } from '../sessions/adapter-of.ts';
import { isBusy, SERVER_GONE } from '../sessions/record.ts';
import { clockTime } from '../text/age.ts';
import { oneLine } from '../text/plain.ts';
import { needsRestoring, pullRequestOf, type Row } from './rows.ts';

/** What a row is about just now: why it waits, else its title, and how its pull request stands. */
export function gistOf(row: Row): string {
  if (row.wait) return [oneLine(row.wait.reason), row.wait.queued.title].filter(Boolean).join(' · ');
  const pullRequest = pullRequestOf(row);
  const parts = [pullRequest && describePullRequest(pullRequest), gistOfSession(row)].filter(Boolean);
  if (row.group === 'BLOCKED' || row.group === 'WAITING') parts.reverse();
  // What a busy agent is doing says more than that the landing waits for it, or had stopped.
  const isBehindAgent =
    row.session &&
    (isBusy(row.session) || row.session.resumes_at) &&
    ['waiting', 'stopped'].includes(row.landing?.step ?? '');
  const { offline_since, is_missing } = row.task?.on_host ?? {};
  if (offline_since) return [`offline since ${clockTime(offline_since, Date.now())}`, ...parts].join(' · ');
  if (is_missing) return `${row.task?.host} does not have it`;
  return [
    !isBehindAgent && !needsRestoring(row) && oneLine(row.landing?.reason?.split(/(?<!:)\n/)[0] ?? ''),
    ...parts,
  ]
    .filter(Boolean)
    .join(' · ');
}

function gistOfSession(row: Row): string {
  const { session, group } = row;
  if (!session) return '';
  if (needsRestoring(row)) {
    const adapter = adapterOf(session);
    return `run ${!adapter || adapter.resumes || adapter.plain ? 'ad restore' : 'ad restart'}: ${SERVER_GONE}`;
  }
  const urgent = group === 'BLOCKED' || group === 'WAITING';
  const title = session.title_source === 'command' ? (session.reason ?? session.title) : session.title;
  return oneLine((urgent ? (session.reason ?? title) : (title ?? session.reason)) ?? '');
}
