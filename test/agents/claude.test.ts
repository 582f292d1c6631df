import { expect, test } from 'vitest';
import { readHook } from '../../src/agents/claude/hooks.ts';
import { readScreen } from '../../src/agents/claude/screen.ts';
import { recordedScreen } from '../support/recordings.ts';

const SCREENS = {
  running: ['background-subagent', 'running-stream', 'running-tool'],
  idle_prompt: ['idle-fresh', 'idle-after-turn', 'after-reject', 'after-interrupt', 'after-early-interrupt'],
  permission: [
    ...['trust-dialog', 'permission-bash', 'permission-write', 'permission-subagent', 'permission-hook-ask'],
    ...['permission-behind-draft', 'permission-with-queued-prompts'],
  ],
  plan: ['plan-review'],
  question: ['question', 'question-multi'],
};

test.each(Object.entries(SCREENS).flatMap(([state, names]) => names.map((name) => [name, state])))(
  'the screen %s is %s',
  (name, state) => {
    expect(readScreen(recordedScreen('claude-code', name))?.state).toBe(state);
  },
);

test('a dialog quoted in a reply raises no alarm', () => {
  const quoted = recordedScreen('claude-code', 'permission-bash').replace(/^/gm, '  ');
  const screen = recordedScreen('claude-code', 'idle-after-turn').replace(
    '● Hello from the mock.',
    `● ${quoted}`,
  );
  expect(readScreen(screen).state).toBe('idle_prompt');
});

test('an unknown screen or event is no evidence', () => {
  expect(readScreen('$ ls\nREADME.md')).toBeUndefined();
  expect(readHook({ session_id: 's', hook_event_name: 'Novel' })).toBeUndefined();
});

test('a field of an unexpected shape does not cost the event', () => {
  const report = readHook({ session_id: 's', hook_event_name: 'Stop', model: { id: 1 }, novel: true });
  expect(report.event.type).toBe('turn_ended');
});
