import { expect, test, vi } from 'vitest';
import { obey } from '../../adapters/opencode/orders.ts';
import { Tracker } from '../../adapters/opencode/tracker.ts';
import { configWithPlugin } from '../../src/agents/opencode/adapter.ts';
import { isBlankStart, readScreen } from '../../src/agents/opencode/control.ts';
import { readHook } from '../../src/agents/opencode/hooks.ts';
import { blankSession } from '../../src/sessions/record.ts';
import { transition } from '../../src/sessions/transition.ts';
import { recordedScreen, recording } from '../support/recordings.ts';

function replay(payloads) {
  const apply = (session, report) => transition(session, { ...report, source: 'hook', at: 1 });
  return payloads.map(readHook).reduce(apply, blankSession('s', 0));
}

test.each([
  ['plain-turn', { outcome: 'finished', title: 'A summary.', model: 'm' }],
  ['approved', { outcome: 'finished' }],
  ['question', { outcome: 'finished' }],
  ['subagent', { outcome: 'finished', subagents: [], title: '@@delegate touch b' }],
  ['rejected', { outcome: 'interrupted' }],
  ['interrupt', { outcome: 'interrupted' }],
  ['api-error', { state: 'error', reason: 'scripted failure' }],
])('the recording %s, with every event doubled', (name, expected) => {
  expect(replay(recording('opencode', name).flatMap((payload) => [payload, payload]))).toMatchObject(
    expected,
  );
});

test.each([
  ['start', 'idle_prompt'],
  ['idle-after-turn', 'idle_prompt'],
  ['after-interrupt', 'idle_prompt'],
  ['running', 'running'],
  ['permission', 'permission'],
  ['question', undefined],
])('the screen %s is %s', (name, state) => {
  const screen = recordedScreen('opencode', name);
  expect([readScreen(screen)?.state, isBlankStart(screen)]).toEqual([state, name === 'start']);
});

test('a dialog or a start screen quoted in a reply is only prose', () => {
  const screen = ['permission', 'start', 'idle-after-turn']
    .map((name) => recordedScreen('opencode', name))
    .join('');
  expect([readScreen(screen).state, isBlankStart(screen)]).toEqual(['idle_prompt', false]);
});

test("the user's inline configuration is kept, and the plugin is added once", () => {
  const merged = configWithPlugin('{"plugin": ["https://a/*b*/",], /* why */ "model": "x" // note\n}');
  expect(JSON.parse(merged)).toEqual({
    model: 'x',
    plugin: ['https://a/*b*/', expect.stringMatching(/^file:/)],
  });
  expect(configWithPlugin(merged)).toBe(merged);
  expect(() => configWithPlugin('[1')).toThrow('OPENCODE_CONFIG_CONTENT');
});

/** The plugin's tracker in a turn of the session `s`, in front of a server that has it in plan mode. */
async function inTurn() {
  const payloads = [];
  const server = vi.fn(async () => ({ agent: 'plan' }));
  const tracker = new Tracker(server, (payload) => payloads.push(payload));
  await tracker.onMessage('s', { message: {}, parts: [] });
  return {
    fire: (type, properties) => tracker.onEvent({ type, properties: { sessionID: 's', ...properties } }),
    order: (order) => obey({ session: 's', ...order }, tracker, server),
    session: () => replay(payloads),
    lastBody: () => server.mock.lastCall[2],
  };
}

test('of two open requests the oldest shows, and one that was answered cannot be again', async () => {
  const { fire, order, session, lastBody } = await inTurn();
  for (const id of ['a', 'b']) await fire('permission.asked', { id, permission: 'edit', patterns: [id] });
  expect(session()).toMatchObject({ state: 'permission', reason: 'edit: a' });
  await fire('permission.replied', { requestID: 'a', reply: 'once' });
  expect(session()).toMatchObject({ state: 'permission', reason: 'edit: b' });
  await expect(order({ action: 'approve', request: 'a' })).rejects.toThrow('no longer open');
  await order({ action: 'approve', request: 'b' });
  expect(lastBody()).toEqual({ reply: 'once' });
});

test('the idle events that follow an abort do not make it a finished turn', async () => {
  const { fire, session } = await inTurn();
  await fire('session.error', { error: { name: 'MessageAbortedError' } });
  await fire('session.status', { status: { type: 'idle' } });
  expect(session().outcome).toBe('interrupted');
});

test.each([
  ['2', 'Blue'],
  ['red', 'Red'],
  ['green', 'green'],
])('a question answered with %s gets %s', async (text, answer) => {
  const { fire, order, lastBody } = await inTurn();
  await fire('question.asked', { id: 'q', questions: [{ options: [{ label: 'Red' }, { label: 'Blue' }] }] });
  await order({ action: 'answer', request: 'q', text });
  expect(lastBody()).toEqual({ answers: [[answer]] });
});

test.each([
  ['stop', 'finished'],
  ['tool-calls', 'interrupted'],
  [undefined, 'interrupted'],
])('going idle after a step that ended in %s is %s', async (reason, outcome) => {
  const { fire, session } = await inTurn();
  if (reason) await fire('message.part.updated', { part: { type: 'step-finish', reason } });
  await fire('session.status', { status: { type: 'idle' } });
  expect(session().outcome).toBe(outcome);
});

test('sending keeps a session in plan mode', async () => {
  const { order, lastBody } = await inTurn();
  await order({ action: 'send', text: 'go on' });
  expect(lastBody().agent).toBe('plan');
});
