import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readHook } from '../../src/agents/claude/hooks.ts';
import { blankSession, sessionFileSchema } from '../../src/sessions/record.ts';
import { transition } from '../../src/sessions/transition.ts';
import { FIXTURES, recording } from '../support/recordings.ts';

const START = Date.UTC(2026, 0, 1);
const ALL = readdirSync(join(FIXTURES, 'claude-code/hooks')).map((file) => file.replace('.jsonl', ''));

/** The first session of a recording after each of its hooks, two seconds apart. */
function replay(name) {
  const payloads = recording('claude-code', name);
  const reports = payloads.map(readHook).filter((report) => report?.session === payloads[0].session_id);
  let session = { ...blankSession(payloads[0].session_id, START), pid: 1 };
  return reports.map((report, index) => {
    const observation = { ...report, source: 'hook', at: START + 2000 * (index + 1) };
    session = transition(session, observation);
    return { session, observation };
  });
}

const changes = (name) =>
  replay(name)
    .map(({ session }) => session.state)
    .filter((state, index, states) => state !== states[index - 1])
    .join(' ');

/** Plays events, each a second and a half after the last unless it says when. */
function play(...steps) {
  return steps.reduce(
    (session, { source = 'hook', after, facts, ...event }, index) =>
      transition(session, { event, facts, source, at: START + (after ?? 1500 * (index + 1)) }),
    { ...blankSession('s', START), pid: 1 },
  );
}

const prompted = { type: 'prompted', turn: 't' };
const finished = { type: 'turn_ended', turn: 't', outcome: 'finished' };
const asked = { type: 'asked', dialog: 'permission', call: 'Bash: ls', turn: 't' };
const sighted = (state, more) => ({ type: 'sighted', source: 'status-file', state, ...more });

describe('recorded Claude Code sessions', () => {
  test.each([
    ['plain-turn', 'idle_prompt running idle_prompt'],
    ['bash-approved', 'idle_prompt running permission running idle_prompt done'],
    ['bash-rejected', 'idle_prompt running permission running permission done'],
    ['bash-rejected-with-feedback', 'idle_prompt running permission idle_prompt done'],
    ['plan-approved', 'idle_prompt running plan running idle_prompt done'],
    ['api-error-noretry', 'idle_prompt running error running error running error done'],
    ['subagent', 'idle_prompt running idle_prompt'],
    ['subagent-background', 'running idle_prompt'],
    ['subagent-permission', 'running permission running idle_prompt'],
    ['paste-into-dialog', 'running permission'],
    ['queued-prompt', 'running idle_prompt'],
    ['idle-notification', 'idle_prompt running idle_prompt done'],
    [
      'rename-compact-clear-exit',
      'idle_prompt running idle_prompt running permission running idle_prompt done',
    ],
  ])('%s goes through: %s', (name, expected) => {
    expect(changes(name)).toBe(expected);
  });

  test.each([
    ['bash-rejected', 'permission', 'Bash: touch r1.txt'],
    ['ask-question', 'question', 'Which colour?'],
    ['plan-approved', 'plan', 'Plan'],
    ['api-error-noretry', 'error', 'API Error: Request rejected (429) · mock 429'],
  ])('%s gives the reason for %s', (name, state, reason) => {
    expect(replay(name).find(({ session }) => session.state === state).session.reason).toBe(reason);
  });

  test("the title is the agent's own, else the first prompt without its skill", () => {
    expect(replay('rename-compact-clear-exit').at(-1).session.title).toBe('renamed-task');
    expect(replay('skill-initial-prompt').at(-1).session.title).toBe(
      'add a "login" page second line @@plain',
    );
  });

  test.each(ALL)('%s: a doubled hook changes nothing, and every record is valid', (name) => {
    for (const { session, observation } of replay(name)) {
      expect(transition(session, { ...observation, at: observation.at + 5 })).toBe(session);
      expect(sessionFileSchema.safeParse(session).success).toBe(true);
    }
  });

  test('a hook that arrives after a newer change of state does not undo it', () => {
    const property = fc.property(fc.constantFrom(...ALL), fc.nat(), fc.nat(), (name, a, b) => {
      const steps = replay(name);
      const { session } = steps[a % steps.length];
      const straggler = { ...steps[b % steps.length].observation, at: Date.parse(session.since) - 1 };
      fc.pre(session.source === 'hook' && straggler.event.type !== 'subagent_stopped');
      expect(transition(session, straggler).state).toBe(session.state);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('turns', () => {
  test('a finished turn is unread until it is seen, and seeing it does not restart the wait', () => {
    const session = play(prompted, finished);
    expect(session).toMatchObject({ state: 'idle_prompt', status: 'waiting', unread: true });
    expect(play(prompted, finished, { type: 'seen' })).toMatchObject({ unread: false, since: session.since });
  });

  test('a tool event of a turn that has ended does not reopen it', () => {
    expect(play(prompted, finished, { type: 'tool_finished', call: 'x', turn: 't' }).state).toBe(
      'idle_prompt',
    );
  });

  test("another tool, or a subagent's, does not close a dialog", () => {
    const other = { type: 'tool_finished', call: 'Read: a', turn: 't' };
    const child = { type: 'tool_finished', call: 'Bash: ls', turn: 't', subagent: 'a' };
    expect(play(prompted, asked, other, child).state).toBe('permission');
  });

  test('dialogs of two subagents are shown in turn', () => {
    const [first, second] = ['a', 'b'].map((subagent) => ({ ...asked, subagent, call: subagent }));
    expect(play(prompted, first, second).reason).toBe('a');
    expect(play(prompted, first, second, { type: 'tool_finished', subagent: 'a', call: 'a' })).toMatchObject({
      state: 'permission',
      reason: 'b',
    });
  });

  test('events still count after the clock is set back', () => {
    expect(play(prompted, { ...finished, after: -3_600_000 }).state).toBe('idle_prompt');
  });

  test('a reason is short, on one line and free of escapes', () => {
    const { reason } = play({ ...asked, call: `\x1b[31mBash:\n${'x'.repeat(5000)}` });
    expect(reason).toBe(`Bash: ${'x'.repeat(113)}…`);
  });
});

describe('evidence', () => {
  test.each([
    ['an approval', [prompted, asked, sighted('running')], { state: 'running', source: 'status-file' }],
    [
      'a rejection',
      [prompted, asked, sighted('idle_prompt')],
      { state: 'idle_prompt', outcome: 'interrupted' },
    ],
    ['a dialog with no hook', [prompted, sighted('permission')], { state: 'permission' }],
    ['nothing just after a hook', [prompted, sighted('idle_prompt', { after: 1600 })], { state: 'running' }],
    ['no error', [prompted, { type: 'failed', reason: '429' }, sighted('idle_prompt')], { state: 'error' }],
    ["no hook's kind of dialog", [{ ...asked, dialog: 'plan' }, sighted('permission')], { state: 'plan' }],
  ])('corrects %s', (_, steps, expected) => {
    expect(play(...steps)).toMatchObject(expected);
  });

  test('a dialog that follows another between two looks is a new wait', () => {
    const [trust, tool] = ['trust?', 'Bash'].map((reason) => sighted('permission', { reason }));
    expect(play(trust, tool).reason).toBe('Bash');
    expect(play(trust, tool).since).not.toBe(play(trust, trust).since);
  });

  test('a screen that only lacks a sign of work never ends a turn that a hook began', () => {
    const looksIdle = (after) => sighted('idle_prompt', { source: 'screen', interrupted: false, after });
    expect(play(prompted, looksIdle(5000), looksIdle(60_000), looksIdle(600_000)).state).toBe('running');
    expect(play(prompted, asked, looksIdle(5000))).toMatchObject({ state: 'running', dialogs: [] });
  });

  test('a turn that may yet go on finishes once, when the evidence says so', () => {
    const announced = { ...finished, unconfirmed: true };
    const tool = { type: 'tool_started', call: 'x', turn: 't' };
    expect(play(prompted, announced, sighted('running'))).toMatchObject({ state: 'running', unread: false });
    expect(play(prompted, announced, tool, asked).state).toBe('permission');
    expect(play(prompted, announced, tool, sighted('idle_prompt')).outcome).toBe('interrupted');
    expect(
      play(prompted, { ...announced, after: 1510 }, sighted('idle_prompt', { after: 1520 })),
    ).toMatchObject({
      state: 'idle_prompt',
      outcome: 'finished',
      unread: true,
    });
    expect(play(prompted, announced, { type: 'ended', how: 'hangup' }).outcome).toBe('finished');
  });

  test('a hook outranks evidence that overtook it', () => {
    expect(play(prompted, sighted('idle_prompt'), { ...finished, after: 2990 }).outcome).toBe('finished');
  });

  test('an agent launched with a prompt is not idle before it has submitted it', () => {
    const launched = { type: 'launched', withPrompt: true, source: 'ad' };
    expect(play(launched, { type: 'opened' }, sighted('idle_prompt')).state).toBe('running');
    expect(play({ ...launched, withPrompt: false }, { type: 'opened' })).toMatchObject({
      state: 'idle_prompt',
      unread: false,
    });
  });
});

describe('endings', () => {
  test.each([
    [0, 'done', null],
    [3, 'error', 'exited with code 3'],
    [130, 'done', null],
    [137, 'error', 'killed by SIGKILL'],
  ])('exit code %i is %s', (code, state, reason) => {
    expect(play(prompted, { type: 'exited', code })).toMatchObject({ state, reason });
  });

  test('an exit that the user asked for is done, whatever its code', () => {
    expect(play(prompted, { type: 'ended', how: 'stop' }, { type: 'exited', code: 1 }).state).toBe('done');
  });

  test('an ended session ignores stragglers', () => {
    expect(play(prompted, { type: 'ended', how: 'exit' }, asked, sighted('running')).state).toBe('done');
  });

  test('a pin is kept beside the state, not in place of it', () => {
    expect(play({ type: 'pinned', pin: 'pr', url: 'u' }, prompted, finished)).toMatchObject({
      state: 'idle_prompt',
      pinned_state: 'pr',
      pr_url: 'u',
    });
  });
});

test('a hook that only proves a turn makes the conversation worth resuming, though no look saw the turn', () => {
  const launched = { event: { type: 'launched', withPrompt: false }, source: 'ad', at: 1000 };
  const starting = { ...transition(blankSession('one', 0), launched), pid: 1 };
  const proof = { event: { type: 'sighted', state: 'running' }, source: 'hook', at: 2000 };
  expect([starting.conversed, transition(starting, proof).conversed]).toEqual([false, true]);
});

test('a screen that says the turn has finished waits for the hook, though not for ever', () => {
  const working = transition(blankSession('one', 0), {
    event: { type: 'prompted' },
    source: 'hook',
    at: 1000,
  });
  const look = (session, interrupted, at) =>
    transition(session, {
      event: { type: 'sighted', state: 'idle_prompt', interrupted, certain: true },
      source: 'screen',
      at,
    });
  const paused = look(working, false, 5000);
  expect([paused.state, look(paused, false, 6000).state]).toEqual(['running', 'running']);
  expect(look(paused, false, 9000)).toMatchObject({ state: 'idle_prompt', outcome: 'finished' });
  expect(look(working, true, 5000).outcome).toBe('interrupted');
});

test('a turn that has stopped short stays so through a dialog and a restart, until more is asked', () => {
  const limited = [prompted, { type: 'failed', reason: "You've hit your limit · resets 11pm (UTC)" }];
  const menu = ['permission', 'idle_prompt'].map((state) => ({
    type: 'sighted',
    state,
    source: 'status-file',
  }));
  const moment = expect.any(String);
  expect(play(...limited, { type: 'noted' }, ...menu)).toMatchObject({
    state: 'idle_prompt',
    cut_short_at: moment,
    resumes_at: moment,
  });
  const restarted = [prompted, { type: 'ended', how: 'stop' }, { type: 'launched' }, { type: 'opened' }];
  expect(play(...restarted)).toMatchObject({ state: 'idle_prompt', outcome: null, cut_short_at: moment });
  const next = [
    { type: 'prompted', turn: 'u' },
    { type: 'turn_ended', outcome: 'finished' },
  ];
  expect(play(...restarted, ...next).cut_short_at).toBeNull();
  const rebooted = [...limited, { type: 'ended', how: 'crash' }, { type: 'launched' }, { type: 'opened' }];
  expect(play(...rebooted)).toMatchObject({
    resumes_at: moment,
    reason: expect.stringContaining('usage limit'),
  });
  expect(play(...rebooted, ...next)).toMatchObject({ resumes_at: null, held_limit: null });
});

describe('an interruption', () => {
  const [stopping, stopped] = ['stopping', 'stopped'].map((type) => ({ type, source: 'ad' }));
  const turn = (id, more) => [
    { type: 'prompted', turn: id, ...more },
    { ...finished, turn: id },
  ];
  const held = { cut_short_at: expect.any(String) };

  test('is not undone by the answer to what was queued', () => {
    const interrupted = { ...held, outcome: 'interrupted', reason: 'interrupted' };
    expect(play(prompted, stopping, finished, stopped)).toMatchObject(interrupted);
    expect(play(prompted, stopping, sighted('idle_prompt'), ...turn('u'), stopped)).toMatchObject(
      interrupted,
    );
  });

  test.each([
    ['by ad', [stopping, sighted('idle_prompt'), stopped]],
    ['by hand', [sighted('idle_prompt')]],
  ])('%s outlasts a turn that nobody asked for, and ends with one that is asked', (_, stop) => {
    const woken = [prompted, ...stop, ...turn('u', { unasked: true })];
    expect(play(...woken)).toMatchObject({ ...held, outcome: 'finished' });
    expect(play(...woken, ...turn('v'))).toMatchObject({ cut_short_at: null, outcome: 'finished' });
  });

  test.each([
    ['a shell command', [{ ...finished, turn: 'u' }]],
    ['a slow one', [sighted('running'), { ...finished, turn: 'u' }]],
    ['a compaction', [sighted('running'), sighted('idle_prompt')]],
  ])('outlasts %s, and so does a failure', (_, aside) => {
    const approved = [prompted, sighted('permission'), sighted('running')];
    for (const cut of [sighted('idle_prompt'), { type: 'failed', turn: 't', reason: 'overloaded' }])
      expect(play(...approved, cut, ...aside)).toMatchObject(held);
  });

  test('that only seemed one is undone by a hook of the same turn', () => {
    expect(play(prompted, sighted('idle_prompt'))).toMatchObject(held);
    expect(play(prompted, sighted('idle_prompt'), { ...finished, turn: 't' }).cut_short_at).toBeNull();
  });

  test('that has failed lets the turn finish', () => {
    const steps = [prompted, stopping, { ...stopped, failed: true }, finished];
    expect(play(...steps)).toMatchObject({ cut_short_at: null, outcome: 'finished' });
  });
});

test('a command in the background keeps an agent running only for as long as it meant to wait', () => {
  const left = (awaitedMs) => [
    prompted,
    { type: 'tool_finished', turn: 't', call: 'Bash: make', background: { awaitedMs } },
    { ...finished, background: ['b'] },
  ];
  const look = (after, background = true) => sighted('idle_prompt', { background, after });
  expect(play(...left(60_000), look(50_000)).state).toBe('running');
  const idle = { state: 'idle_prompt', outcome: 'finished', background_at: expect.any(String) };
  expect(play(...left(60_000), look(70_000))).toMatchObject(idle);
  expect(play(...left(0), look(9000))).toMatchObject(idle);
  expect(play(...left(0), look(9000), look(10_000, false)).background_at).toBeNull();
});

test.each(['exit', 'stop', 'hangup', 'replaced'])('an end by %s cuts short whatever is at work', (how) => {
  const cutAt = (steps, after) => play(prompted, ...steps, { type: 'ended', how, after }).cut_short_at;
  const command = [
    { type: 'tool_finished', turn: 't', call: 'Bash: make', background: { awaitedMs: 0 } },
    { ...finished, background: ['b'] },
    sighted('idle_prompt', { background: true, after: 9000 }),
  ];
  const subagent = [
    { type: 'subagent_started', subagent: 'a' },
    { ...finished, background: ['a'] },
  ];
  for (const steps of [[], command, subagent]) expect(cutAt(steps, 20_000)).not.toBeNull();
  expect(cutAt([finished])).toBeNull();
  expect(cutAt(command, 16 * 60_000)).toBeNull();
});

test('an end that an agent may outlive waits for its process, where that is its own', () => {
  const event = { type: 'ended', how: 'exit', unconfirmed: true };
  const close = (session) => transition(session, { event, source: 'hook', at: START + 60_000 });
  const idle = play(prompted, finished);
  expect(close({ ...idle, tmux_pane_id: '%1' })).toMatchObject({ state: 'idle_prompt', may_exit: true });
  expect(close(idle)).toMatchObject({ state: 'done', ended: 'exit' });
});
