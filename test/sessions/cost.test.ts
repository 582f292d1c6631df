import { appendFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startOf } from '../../src/sessions/cost/days.ts';
import { FIXTURES } from '../support/recordings.ts';
import { ROOT } from '../support/sandbox.ts';
import { emptySandbox, workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';
import { costs, dollarsByKey, endedSession, reply } from '../support/usage.ts';

/** A streamed reply, cached tokens, a subagent and a fork. */
function busyDay(box) {
  const cached = { cache_read_input_tokens: 150_000, cache_creation_input_tokens: 2000 };
  const shared = reply('a') + reply('a') + reply('b', cached);
  const path = endedSession(box, 'parent', shared + reply('c', cached));
  box.write(path.replace('.jsonl', '/subagents/agent-1.jsonl'), reply('d'));
  endedSession(box, 'fork', shared + reply('e'), { started_at: '2026-03-11T00:00:00Z' });
}

test('each request counts once, for the session that made it, and is priced alone', async () => {
  const box = emptySandbox();
  busyDay(box);
  expect(await dollarsByKey(box)).toEqual({ parent: 0.177, fork: 0.018 });
  expect(await costs(box, '--by', 'agent')).toMatchObject([
    { key: 'claude', requests: 5, cache_read_tokens: 300_000 },
  ]);
});

const ccusage = join(ROOT, 'node_modules/ccusage/dist/index.js');

test('totals agree with ccusage', async () => {
  const box = emptySandbox();
  busyDay(box);
  const { totals } = JSON.parse(await box.must('node', [ccusage, 'daily', '--json', '--offline']));
  expect(await costs(box, '--by', 'agent')).toMatchObject([
    {
      input_tokens: totals.inputTokens,
      output_tokens: totals.outputTokens,
      cache_read_tokens: totals.cacheReadTokens,
      cache_write_tokens: totals.cacheCreationTokens,
      cost_usd: expect.closeTo(totals.totalCost, 6),
    },
  ]);
});

test('a one-hour cache write costs more, and an unknown model has no price', async () => {
  const box = emptySandbox();
  const hour = { cache_creation_input_tokens: 1000, cache_creation: { ephemeral_1h_input_tokens: 1000 } };
  endedSession(box, 'mixed', reply('a', hour) + reply('b', { model: 'homemade' }));
  endedSession(box, 'local', reply('c', { model: 'homemade' }));
  expect(await dollarsByKey(box)).toEqual({ mixed: 0.024, local: null });
  expect(await box.ad('cost')).toMatch(/mixed .* \$0\.02\+\?\nlocal .* no price\n.*known for homemade/s);
});

test("the agent's own figure comes first, and recorded transcripts are read", async () => {
  const box = emptySandbox();
  const usage = { input: 10, output: 10, cacheRead: 0, cacheWrite: 0, cost: { total: 1.5 } };
  const row = { type: 'message', id: 'a', message: { role: 'assistant', model: 'gpt-5', usage } };
  endedSession(box, 'own', `${JSON.stringify(row)}\n`, { agent: 'pi' });
  endedSession(box, 'real', box.read(join(FIXTURES, 'codex/transcripts/codex.jsonl')), { agent: 'codex' });
  expect(await costs(box)).toMatchObject([
    { key: 'own', cost_usd: 1.5 },
    { key: 'real', requests: 5 },
  ]);
});

test('a second run reads only what is new, unless the transcript was replaced', async () => {
  const box = emptySandbox();
  const padding = `${' '.repeat(2000)}\n`;
  const half = reply('b').slice(0, 50);
  const path = endedSession(box, 'one', padding + reply('a', { output_tokens: 0 }) + padding + half);
  rmSync(endedSession(box, 'missing', ''));
  expect(await dollarsByKey(box)).toEqual({ one: 0.003 });

  // The change in the middle would show if that part were read again.
  box.write(path, box.read(path).replace('"input_tokens":1000', '"input_tokens":9000'));
  appendFileSync(path, reply('b').slice(50));
  expect(await dollarsByKey(box)).toEqual({ one: 0.021 });
  appendFileSync(path, reply('a'));
  expect(await dollarsByKey(box)).toEqual({ one: 0.036 });

  box.write(path, reply('c'));
  expect(await dollarsByKey(box)).toEqual({ one: 0.018 });
  box.write(path, reply('d') + reply('e') + reply('f'));
  expect(await dollarsByKey(box)).toEqual({ one: 0.054 });

  const cache = join(box.state, 'costs/one.json');
  expect(statSync(cache).mode & 0o777).toBe(0o600);
  expect(box.read(cache)).not.toContain('private words');
  box.write(cache, '{');
  expect(await dollarsByKey(box)).toEqual({ one: 0.054 });
  for (const file of [path, join(box.state, 'agents/one.json')]) rmSync(file);
  expect(await dollarsByKey(box)).toEqual({ one: 0.054 });
});

test('days are local', async () => {
  const box = emptySandbox();
  box.env.TZ = 'Asia/Tokyo';
  endedSession(box, 'one', reply('a') + reply('b', { at: '2026-03-10T16:00:00Z' }));
  expect(await dollarsByKey(box, '--by', 'day')).toEqual({ '2026-03-10': 0.018, '2026-03-11': 0.018 });
  expect(await dollarsByKey(box, '--since', '2026-03-11')).toEqual({ one: 0.018 });
  expect((await box.tryAd('cost', '--since', '2026-02-30')).exitCode).toBe(2);
  expect(startOf('7d', new Date(2026, 2, 10, 15).getTime())).toBe(new Date(2026, 2, 4).getTime());
});

test("a removed task's cost stays under its name", async () => {
  const box = await workplace();
  const login = await agentTask(box, 'login');
  await login.fire('Stop', { transcript_path: box.write(join(box.root, 'login.jsonl'), reply('a')) });
  await expect.poll(() => box.record(login.id)?.conversation).toBeTruthy();
  const key = box.record(login.id).task_id;
  await box.ad('rm', 'login', '--force');
  expect(await costs(box)).toMatchObject([{ key, name: 'login', cost_usd: 0.018 }]);
});
