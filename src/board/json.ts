import { dialogId, isAlive } from '../sessions/record.ts';
import { MEANING } from '../sessions/states.ts';
import { pullRequestOf, type Row, testsOf } from './rows.ts';

/** A row as `--json` prints it. Scripts rely on these fields: add to them, never change them. */
export function rowAsJson(row: Row): Record<string, unknown> {
  const { name, task, session, state, group, since, pullRequestUrl, landing } = row;
  const pullRequest = pullRequestOf(row);
  return {
    name,
    kind: task?.kind ?? null,
    repo: task?.repository.name ?? null,
    branch: task?.branch ?? session?.branch ?? null,
    base: task?.base ?? null,
    parent: row.parent ?? null,
    stage: row.wait ? 'queued' : row.isParked ? 'parked' : 'active',
    after: row.wait?.after ?? [],
    rivals: row.rivals ?? [],
    resumes_at: session?.resumes_at ?? null,
    host: task?.host ?? null,
    offline_since: task?.on_host?.offline_since ?? null,
    directory: task?.host ? null : (task?.directory ?? session?.directory ?? null),
    agent: session?.agent ?? task?.agent ?? null,
    session_id: session?.session_id ?? null,
    pane: session?.tmux_pane_id ?? null,
    state,
    group,
    status: MEANING[state].status,
    reason: row.wait?.reason ?? session?.reason ?? null,
    title: row.wait?.queued.title ?? session?.title ?? null,
    since,
    unread: session?.unread ?? false,
    alive: session ? isAlive(session) : false,
    tests: testsOf(row),
    landing: landing ? { step: landing.step, attempts: landing.attempts, reason: landing.reason } : null,
    pr_url: pullRequestUrl,
    pr_number: pullRequest?.number ?? null,
    pr_draft: pullRequest?.draft ?? null,
    pr_checks: pullRequest?.checks ?? null,
    pr_review: pullRequest?.review ?? null,
    dialog: session ? dialogId(session) : null,
  };
}

/** With the fields that `--git` adds. */
export function rowWithMergeStatusAsJson(row: Row): Record<string, unknown> {
  const unknown = {
    ahead: null,
    behind: null,
    dirty: null,
    rebasing: null,
    not_ready_because: null,
    conflicts: null,
    unreviewed: null,
  };
  return {
    ...rowAsJson(row),
    ...(row.mergeStatus ?? { ...unknown, ready: row.task ? false : null }),
    tests: testsOf(row),
  };
}
