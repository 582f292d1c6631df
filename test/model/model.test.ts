import { expect, test } from 'vitest';
import { play } from './play.ts';

test('in random sequences the base stays sound and no work is lost', { timeout: 300_000 }, async () => {
  const results = [];
  for (let seed = 1; seed <= 8; seed++) results.push(await play(seed));

  const failed = results.filter(({ failure }) => failure);
  expect(failed.map(({ report }) => report).join('\n\n')).toBe('');
  // An ad that refused everything would keep every promise.
  for (const event of ['landings', 'removals', 'undos', 'rewinds'])
    expect(
      results.some(({ tally }) => tally[event] > 0),
      `no ${event}`,
    ).toBe(true);
});
