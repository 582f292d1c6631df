import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseSettings } from '../../src/config/parse.ts';
import { FIXTURES } from '../support/recordings.ts';
import { emptySandbox } from '../support/setup.ts';
import { costState, costs, dollarsByKey, endedSession, reply } from '../support/usage.ts';

const SONNET = 'claude-sonnet-4-5-20250929';
/** Replies of a model that the table lacks. */
const novel = (...ids) => ids.map((id) => reply(id, { model: 'novel' })).join('');

test('the lines that ad cost prints give a price to what was already read', async () => {
  const box = emptySandbox();
  const recorded = box.read(join(FIXTURES, 'codex/transcripts/codex.jsonl'));
  const path = endedSession(box, 'one', recorded, { agent: 'codex' });
  const [, lines] = (await box.ad('cost')).split('settings.toml, in dollars per million tokens:');
  const [{ input_tokens, output_tokens, cache_read_tokens }] = await costs(box);
  rmSync(path);

  const rates = [2, 10, 0.5, 3];
  box.settings(lines.replace(/<dollars>/g, () => rates.shift()));
  const cost = (input_tokens * 2 + output_tokens * 10 + cache_read_tokens * 0.5) / 1e6;
  expect(await costs(box)).toMatchObject([{ cost_usd: expect.closeTo(cost, 9), unpriced_models: [] }]);
  box.settings('');
  expect(await dollarsByKey(box)).toEqual({ one: null });
});

test("the user's price comes after the agent's figure, and before the table", async () => {
  const box = emptySandbox();
  box.settings(`[prices.${SONNET}]\ninput = 1\noutput = 2\n[prices."Local-1.5"]\ninput = 0\noutput = 0`);
  endedSession(box, 'priced', reply('a', { cache_read_input_tokens: 4000 }));
  endedSession(box, 'recorded', reply('b') + costState({ [SONNET]: [1, 7] }));
  endedSession(box, 'free', reply('c', { model: 'gateway/local-1.5' }));
  expect(await dollarsByKey(box)).toEqual({ priced: 0.007, recorded: 7, free: 0 });
});

test("Claude Code's recorded total is the session's cost", async () => {
  const box = emptySandbox();
  const rows = box.read(join(FIXTURES, 'claude-code/transcripts/claude-code.jsonl'));
  endedSession(box, 'one', rows);
  const last = JSON.parse(rows.split('\n').findLast((line) => line.includes('"cost-state"')));
  expect(await costs(box)).toMatchObject([{ cost_usd: last.totalCostUSD, unpriced_models: [] }]);
});

test('a total covers subagents and unlisted requests, and each day keeps its own part', async () => {
  const box = emptySandbox();
  box.env.TZ = 'UTC';
  const path = endedSession(box, 'one', novel('a'));
  box.write(path.replace('.jsonl', '/subagents/agent-1.jsonl'), novel('b'));
  expect(await dollarsByKey(box)).toEqual({ one: null });
  appendFileSync(path, costState({ 'novel[1m]': [2, 4], small: [1, 0.5] }).repeat(2));
  expect(await dollarsByKey(box, '--by', 'model')).toEqual({ novel: 4, small: 0.5 });

  appendFileSync(path, reply('c', { model: 'novel', at: '2026-03-11T12:00:00Z' }));
  expect(await costs(box)).toMatchObject([{ cost_usd: 4.5, unpriced_models: ['novel'] }]);
  appendFileSync(path, costState({ 'novel[1m]': [3, 5], small: [1, 0.5] }));
  expect(await dollarsByKey(box, '--by', 'day')).toEqual({ '2026-03-10': 4.5, '2026-03-11': 1 });
});

test('a fork goes on from its parent’s total, a branch starts a new one, and neither pays twice', async () => {
  const box = emptySandbox();
  const later = (day) => ({ started_at: `2026-03-${day}T00:00:00Z` });
  const parent = novel('a') + costState({ novel: [1, 1] }) + novel('b') + costState({ novel: [2, 3] });
  endedSession(box, 'parent', parent);
  endedSession(box, 'fork', novel('a', 'c') + costState({ novel: [2, 5] }), later(11));
  const branch = novel('a', 'b', 'd') + costState({ novel: [1, 8] }, { startTime: 2 });
  endedSession(box, 'branch', branch, later(12));
  expect(await dollarsByKey(box)).toEqual({ parent: 3, fork: 4, branch: 8 });
});

test('a total gives no price that it does not hold', async () => {
  const box = emptySandbox();
  endedSession(box, 'guessed', novel('a') + costState({ novel: [1, 1] }, { hasUnknownModelCost: true }));
  endedSession(box, 'killed', novel('b', 'c') + costState({ novel: [1, 2] }, { startTime: 2 }));
  endedSession(box, 'renamed', reply('d') + costState({ 'us.anthropic.sonnet': [1, 1] }, { startTime: 3 }));
  expect(await costs(box)).toMatchObject([
    { key: 'killed', cost_usd: 2, unpriced_models: ['novel'] },
    { key: 'renamed', cost_usd: 1, requests: 1 },
    { key: 'guessed', cost_usd: null },
  ]);
});

test('a transcript that release 0.2.0 has read to its end is read again for its totals', async () => {
  const box = emptySandbox();
  endedSession(box, 'one', novel('a') + costState({ novel: [1, 2] }));
  await costs(box);
  const record = join(box.state, 'costs/one.json');
  box.write(
    record,
    JSON.stringify(JSON.parse(box.read(record), (key, value) => (key === 'tallies' ? undefined : value))),
  );
  expect(await dollarsByKey(box)).toEqual({ one: 2 });
});

test.each([
  ['[prices.gpt-5.2]\ninput = 1\noutput = 2', 'line 1: prices.gpt-5.2 has a dot in the name'],
  ['[prices."gpt-5.2"]\ninput = 1', 'line 1: prices.gpt-5.2.output must be a number of dollars'],
  ['[prices.m]\ninput = 1\noutput = -2', 'line 3: prices.m.output must be 0 dollars or more'],
  ['[prices]\nm = 3', 'line 2: prices.m must be a table under the name of a model'],
])('a price that cannot be used is refused with its cause (%#)', (text, cause) => {
  expect(() => parseSettings(text, 'settings.toml', () => {})).toThrow(cause);
});
