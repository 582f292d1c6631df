import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { codex } from '../../src/agents/codex/adapter.ts';
import { readHook } from '../../src/agents/codex/hooks.ts';
import { readEnding } from '../../src/agents/codex/rollout.ts';
import { readActivity, readDraft, readScreen, readThreadTitle } from '../../src/agents/codex/screen.ts';
import { blankSession } from '../../src/sessions/record.ts';
import { transition } from '../../src/sessions/transition.ts';
import { recordedScreen, recording } from '../support/recordings.ts';
import { emptySandbox } from '../support/setup.ts';

const screen = (name) => recordedScreen('codex', name);
const logged = (payload) => `${JSON.stringify({ type: 'event_msg', payload })}\n`;

/** The states that a recording passes through, without repeats. */
function statesOf(name) {
  let session = transition(blankSession('s', 0), { event: { type: 'opened' }, source: 'hook', at: 0 });
  const states = recording('codex', name).map((payload, index) => {
    session = transition(session, { ...readHook(payload), source: 'hook', at: (index + 1) * 100 });
    return session.state === 'idle_prompt' ? session.outcome : session.state;
  });
  return states.filter((state, index) => state && state !== states[index - 1]).join(' ');
}

test.each(
  Object.entries({
    'plain-turn': 'running finished',
    'approval-approved': 'running permission running finished',
    'approval-rejected': 'running permission interrupted',
    'apply-patch': 'running finished',
    'gate-deny': 'running finished',
    'question-async': 'running finished',
    'send-while-running': 'running finished',
    compact: 'running finished running finished',
    interrupt: 'running interrupted',
    subagent: 'running finished',
    exit: 'done',
  }),
)('the recording %s goes: %s', (name, states) => {
  expect(statesOf(name)).toBe(states);
});

test.each([
  ['running', 'running'],
  ['idle-fresh', 'idle_prompt'],
  ['idle-after-turn', 'idle_prompt'],
  ['after-reject', 'idle_prompt'],
  ['question-async', 'idle_prompt'],
  ['approval-shell', 'permission', 'Bash: touch /home/dev/outside1'],
  ['folder-trust', 'permission', 'trust this folder?'],
  ['hooks-review', 'permission', 'hooks need review'],
  ['plan-review', 'plan', 'review the plan'],
  ['question', 'question', 'Which database?'],
  ['exited', undefined],
])('the screen %s is %s', (name, state, reason = undefined) => {
  expect(readScreen(screen(name))).toEqual(state && { state, reason });
});

test.each(['approval-shell', 'plan-review', 'question', 'folder-trust', 'running'])(
  'the screen %s, quoted in a reply, raises no alarm',
  (name) => {
    const quoted = screen('idle-after-turn').replace(
      'Hello from the mock.',
      screen(name).replace(/^/gm, '  '),
    );
    expect(readScreen(quoted).state).toBe('idle_prompt');
  },
);

test('a draft is told from the placeholder', () => {
  const holding = (text) => screen('idle-fresh').replace('Ask Codex to do anything', text);
  expect(readDraft(holding('\x1b[2mAsk Codex to do anything\x1b[0m'))).toBe('');
  expect(readDraft(holding('\x1b[38;2;2;2;2mtyped\x1b[0m'))).toBe('typed');
  expect(readDraft(holding('\n  second line'))).toBe('second line');
  expect(readDraft(screen('approval-shell'))).toBeUndefined();
});

test.each([
  ['app', undefined, undefined],
  ['Add login | app', 'Add login', undefined],
  ['⠇ Add login | app', 'Add login', 'running'],
  ['[ ! ] Action Required | app', undefined, undefined],
  ['[ . ] Action Required | Add login | app', 'Add login', undefined],
])('the title "%s" names %s', (title, thread, state) => {
  expect([readThreadTitle({ title }), readActivity({ title })?.state]).toEqual([thread, state]);
});

test('an API error stands until the next turn, and not for a resumed process', () => {
  const error = { message: '{"error":{"message":"no quota"}}' };
  const text = `${'x'.repeat(300_000)}\n${logged({ type: 'task_complete', turn_id: 'a', error })}`;
  const session = { session_id: 's', pid: 1, conversation: emptySandbox().write('rollout.jsonl', text) };
  expect(readEnding(session)).toEqual({ state: 'error', reason: 'no quota' });
  expect(readEnding({ ...session, pid: null })).toBeUndefined();
  appendFileSync(session.conversation, logged({ type: 'task_started', turn_id: 'b' }));
  expect(readEnding(session)).toBeUndefined();
});

test('a turn that proposed a plan ends in its review', () => {
  const plan = logged({
    type: 'item_completed',
    turn_id: 'a',
    item: { type: 'Plan', text: '# Add login\n' },
  });
  const stop = { session_id: 's', hook_event_name: 'Stop', transcript_path: emptySandbox().write('r', plan) };
  expect(readHook({ ...stop, turn_id: 'a' }).event).toMatchObject({ dialog: 'plan', reason: 'Add login' });
  expect(readHook({ ...stop, turn_id: 'b' }).event.type).toBe('turn_ended');
});

test('the gates are asked about shell commands, and not about patches', () => {
  const questions = (name) => recording('codex', name).flatMap((payload) => codex.gate.read(payload) ?? []);
  expect(questions('shell-workdir')).toMatchObject([{ command: 'pwd', directory: '/home/dev/wt/other/sub' }]);
  expect(questions('apply-patch')).toEqual([]);
});

test('flags go where each way of running Codex takes them', async () => {
  const base = { sessionId: 'id', directory: emptySandbox().home, args: [], hooks: true };
  const argsOf = async (request) => (await codex.launch({ ...base, ...request })).args;
  const line = async (request) => (await argsOf(request)).join(' ');
  expect(await argsOf({ args: ['-c', 'a=1', 'login'] })).toEqual(['-c', 'a=1', 'login']);
  expect(await line({ args: ['-p', 'login'] })).toMatch(/^--no-daemon -c hooks.* -p login$/);
  expect(await line({ args: ['exec', 'hi'] })).toMatch(/^exec -c hooks.* hi$/);
  expect(await line({ resume: true, prompt: 'hi' })).toMatch(/^resume --no-daemon -c hooks.* id -- hi$/);
  expect(await line({ hooks: false, model: 'm', effort: 'high' })).toBe(
    '--model m -c model_reasoning_effort="high"',
  );
});
