import { expect, test } from 'vitest';
import { adapterNamed } from '../../src/agents/registry.ts';
import { transition } from '../../src/sessions/transition.ts';
import { pinningOf } from '../../src/tasks/pull-requests/known.ts';
import { NOW, session } from '../support/board.ts';

test.each([
  ['claude', '/agent-dashboard:pr'],
  ['codex', '$agent-dashboard:pr login'],
])('in %s, %s pins pr', (agent, prompt) => {
  const report = adapterNamed(agent).observe.hook({
    session_id: 'a',
    hook_event_name: 'UserPromptSubmit',
    prompt,
  });
  const next = transition(session('a', 'idle_prompt'), { ...report, source: 'hook', at: NOW });
  expect(next.pinned_state).toBe('pr');
});

test.each(['merged', 'closed'])(
  "a %s pull request leaves the skill's pin for the next one alone",
  (state) => {
    const bySkill = { pinned_state: 'pr', pr_url: null };
    expect(pinningOf(bySkill, { state, url: 'earlier' })).toEqual(bySkill);
  },
);
