import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { adapterNamed } from '../../src/agents/registry.ts';
import { progressIn } from '../../src/sessions/peek/activity.ts';
import { peekAt } from '../../src/sessions/peek/snapshot.ts';
import { linesBackwards } from '../../src/sessions/transcripts/lines.ts';
import { maskSecrets } from '../../src/text/secrets.ts';
import { session } from '../support/board.ts';
import { FIXTURES } from '../support/recordings.ts';
import { emptySandbox } from '../support/setup.ts';

const KEY = `ghp_${'a1B2'.repeat(9)}`;
const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const fixture = (folder) => readFileSync(join(FIXTURES, folder, 'transcripts', `${folder}.jsonl`), 'utf8');

const row = (type, content) => ({ type, sessionId: 'one', message: { role: type, content } });
const prompt = (text) => row('user', text);
const reply = (text) => row('assistant', [{ type: 'text', text }]);
const call = (id, input, name = 'Bash') => row('assistant', [{ type: 'tool_use', id, name, input }]);
const result = (id, content) => row('user', [{ type: 'tool_result', tool_use_id: id, content }]);

/** Writes a transcript, and the record of a session that names it. */
function record(box, text, { id = 'one', state = 'running', ...fields } = {}) {
  const conversation = box.write(join(box.root, `${id}.jsonl`), text);
  const stored = session(id, state, {
    agent: 'claude',
    source: 'file',
    directory: box.repo,
    conversation,
    ...fields,
  });
  box.write(join(box.state, 'agents', `${id}.json`), JSON.stringify(stored));
  return stored;
}
const peek = (text, fields) => peekAt(record(emptySandbox(), text, fields), 'one');

describe('recorded transcripts', () => {
  test.each([
    ['claude', 'claude-code', '@@plain', 'Hello from the mock.', []],
    ['codex', 'codex', 'RUN echo deny-json', 'Done.', [{ subject: 'echo deny-json', failed: true }]],
    ['pi', 'pi', 'go @@plain', 'Hello from the mock.', []],
    ['gemini', 'gemini', '@@run echo hi; exit 3', 'Done.', [{ text: 'hi Exit Code: 3', failed: true }]],
  ])('%s, with unknown rows and a half-written line', (agent, folder, goal, latestReply, recentResults) => {
    const text = fixture(folder);
    const id = /"(?:sessionId|id)":"(.+?)"/.exec(text)[1];
    const damaged = `${text}null\n[1]\n{"type":"novel"}\n{"type":"user","mess`;
    expect(peek(damaged, { agent, id })).toMatchObject({
      goal,
      latestReply,
      recentResults,
      pendingTools: [],
    });
    expect(() => peek(text, { agent, id: 'other' })).toThrow('is not the transcript of session other');
  });

  test("pi's version 2, whose extension messages are no prompts", () => {
    const message = (role, content) => ({ type: 'message', id: role, message: { role, content } });
    const rows = [
      { type: 'session', version: 2, id: 'one' },
      message('user', 'Add login'),
      message('hookMessage', 'Note'),
    ];
    expect(peek(jsonl(rows), { agent: 'pi' }).goal).toBe('Add login');
  });

  test("Gemini's cached tokens are not input, and its thoughts are output", () => {
    const tokens = { input: 100, cached: 70, output: 5, thoughts: 3 };
    expect(
      adapterNamed('gemini').reader.entries({ id: 'a', type: 'gemini', model: 'm', tokens }),
    ).toMatchObject([{ type: 'usage', request: 'a', input: 30, cacheRead: 70, output: 8 }]);
  });

  test("Codex's subagents are found under later days too", () => {
    const box = emptySandbox();
    const rollout = (day, payload) =>
      box.write(`sessions/${day}/rollout-${payload.id}.jsonl`, jsonl([{ type: 'session_meta', payload }]));
    const parent = rollout('2026/12/31', { id: 'a', session_id: 'a' });
    const path = rollout('2027/01/01', { id: 'b', session_id: 'a', parent_thread_id: 'a' });
    rollout('2026/12/31', { id: 'c', session_id: 'z', parent_thread_id: 'z' });
    expect(adapterNamed('codex').reader.subagents(parent)).toEqual([{ id: 'b', path }]);
  });
});

test('a call is pending only in the turn that is under way', () => {
  const text = jsonl([
    prompt('Add login'),
    call('a', { command: 'old' }),
    prompt('continue'),
    call('b', { command: 'new' }),
  ]);
  expect(peek(text)).toMatchObject({ goal: 'Add login', pendingTools: [{ subject: 'new' }] });
  expect(peek(text, { state: 'idle_prompt' }).pendingTools).toEqual([]);
});

test('the goal and the checklist are found behind a long turn and an oversized line', () => {
  const todos = ['completed', 'pending'].map((status) => ({ content: 'Test it', status }));
  const work = Array.from({ length: 500 }, (_, n) => [
    call(`c${n}`, { command: `step ${n}` }),
    result(`c${n}`, 'ok'),
  ]);
  const rows = [
    prompt('Add login'),
    call('t', { todos }, 'TodoWrite'),
    result('t', 'x'.repeat(9e6)),
    ...work.flat(),
  ];
  expect(peek(jsonl(rows))).toMatchObject({
    goal: 'Add login',
    progress: { done: 1, total: 2, text: 'Test it' },
    recentResults: [497, 498, 499].map((n) => ({ subject: `step ${n}` })),
  });
});

test('lines are read backwards whole, across chunks', () => {
  const lines = Array.from(
    { length: 3000 },
    (_, n) => `${n}${'é'.repeat(n === 9 ? 1.5e6 : n)}${n % 3 ? '' : 'mark'}`,
  );
  const path = emptySandbox().write('lines', lines.join('\n'));
  const read = (mark) => Array.from(linesBackwards(path, mark), String).reverse();
  expect(read()).toEqual(lines);
  expect(read('mark')).toEqual(lines.filter((line) => line.endsWith('mark')));
});

test.each([
  ['3 of 5 files done.', [3, 5]],
  ['Completed 3/5.', [3, 5]],
  ['Now step 3 of 5.', [2, 5]],
  ['- [x] one\n- [ ] two', [1, 2]],
  ['3 of 5 tests fail.', undefined],
  ['3 of 5 are not done.', undefined],
  ['Finished 3/5/2026, about 60%.', undefined],
  ['7 of 5 done', undefined],
  ['```\n- [x] one\n- [ ] two\n```', undefined],
])('progress in %j', (text, expected) => {
  const progress = progressIn({ type: 'reply', text });
  expect(progress && [progress.done, progress.total]).toEqual(expected);
});

test.each([
  [`use ${KEY}.`, 'use [masked].'],
  [`"one\\n${KEY}"`, '"one\\n[masked]"'],
  ['DB_PASSWORD=hunter2 make', 'DB_PASSWORD=[masked] make'],
  ['AWS_SECRET_ACCESS_KEY=abc/def', 'AWS_SECRET_ACCESS_KEY=[masked]'],
  ['{"apiKey": "two words"}', '{"apiKey": [masked]}'],
  ['login --password hunter2', 'login --password [masked]'],
  ['Authorization: Bearer abc', 'Authorization: Bearer [masked]'],
  ['postgres://dev:hunter2@db/app', 'postgres://dev:[masked]@db/app'],
  ['a -----BEGIN RSA PRIVATE KEY-----\nabc', 'a [masked]'],
  ['the task-runner-for-all-the-things has 12 tokens', 'the task-runner-for-all-the-things has 12 tokens'],
])('masking %j', (text, masked) => {
  expect(maskSecrets(text)).toBe(masked);
});

describe('ad peek', () => {
  test('shows no secret and no escape sequence in any form, even where text is cut', async () => {
    const box = emptySandbox();
    const rows = [
      prompt(`${'x'.repeat(1985)} ${KEY}`),
      reply(`\x1b]0;title\x07\x1b[2JHello ${KEY.slice(0, 10)}\x1b[0m${KEY.slice(10)}`),
      call('a', { command: `${'x'.repeat(185)} ${KEY}` }),
      result('a', `${KEY} ${'x'.repeat(185)}`),
    ];
    const { conversation } = record(box, jsonl(rows), { reason: KEY });
    for (const flags of [[], ['--json'], ['--conversation']]) {
      const shown = await box.ad('peek', 'one', ...flags);
      expect(shown).toContain('Hello [masked]');
      for (const hidden of ['a1B2', '\x1b', '\\u001b']) expect(shown).not.toContain(hidden);
    }
    expect(box.read(conversation)).toBe(jsonl(rows));
  });

  test('--conversation gives the last 40 entries in order', async () => {
    const box = emptySandbox();
    record(box, jsonl(Array.from({ length: 50 }, (_, n) => reply(`${n}`))));
    const shown = await box.ad('peek', 'one', '--conversation');
    expect(shown.match(/\d+/g).map(Number)).toEqual(Array.from({ length: 40 }, (_, n) => n + 10));
  });

  test('with no ref, shows the others in this directory, with or without a transcript', async () => {
    const box = emptySandbox();
    box.write('README.md', '');
    record(box, jsonl([prompt('Add login')]));
    record(box, '', { id: 'lost', conversation: join(box.root, 'gone') });
    record(box, '', { id: 'caller', pid: process.pid });
    record(box, '', { id: 'elsewhere', directory: box.bin });
    const { schemaVersion, sessions } = JSON.parse(await box.ad('peek', '--json'));
    expect(schemaVersion).toBe(1);
    expect(sessions.toSorted((a, b) => a.sessionId.localeCompare(b.sessionId))).toMatchObject([
      { sessionId: 'lost', warning: expect.stringContaining('is missing') },
      { sessionId: 'one', goal: 'Add login', warning: null },
    ]);
    expect(await box.tryAd('peek', 'lost')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('is missing'),
    });
  });
});

test('the prompt of a huge turn is found by the time at which that began', () => {
  const at = (minute, each) => ({ ...each, timestamp: new Date(minute * 60_000).toISOString() });
  const work = (from, megabytes) =>
    Array.from({ length: megabytes }, (_, n) => at(from + n, result('a', 'x'.repeat(1024 * 1024))));
  const rows = [at(0, prompt('Earlier')), ...work(0, 10), at(10, prompt('Wanted')), ...work(10, 80)];
  expect(peek(jsonl(rows), { turn_began_at: new Date(10 * 60_000).toISOString() }).goal).toBe('Wanted');
});
