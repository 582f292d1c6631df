import { blankSession } from '../../src/sessions/record.ts';

export const NOW = Date.UTC(2026, 0, 1);

/** A session that has been in a state for `waited` seconds. */
export function session(name, state, { waited = 0, ...fields } = {}) {
  const ended = state === 'done' ? 'exit' : null;
  return { ...blankSession(name, NOW - waited * 1000), name, state, ended, ...fields };
}

export function task(name, repo = 'app') {
  return {
    id: repo === 'app' ? name : `${repo}-${name}`,
    name,
    kind: 'feature',
    agent: 'claude',
    repository: { name: repo },
    branch: `feat/${name}`,
    directory: `/worktrees/${repo}/${name}`,
    created_at: new Date(NOW).toISOString(),
  };
}
