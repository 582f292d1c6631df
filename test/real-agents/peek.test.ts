import { expect, test } from 'vitest';
import { withClaude } from './support/claude.ts';
import { withCodex } from './support/codex.ts';
import { withGemini } from './support/gemini.ts';
import { withPi } from './support/pi.ts';

async function afterTurn({ box }, agent, prompt) {
  await box.ad('new', 'one', '-d', '--no-skill', '-a', agent, '-p', prompt);
  await box.ad('wait', 'one', '--timeout', '60');
  const peek = async () => JSON.parse(await box.ad('peek', 'one', '--json'));
  return { box, peeked: expect.poll(peek, { timeout: 15_000, interval: 300 }) };
}

test.each([
  ['claude', () => withClaude()],
  ['codex', () => withCodex()],
  ['gemini', () => withGemini({ mode: 'yolo' })],
  ['pi', () => withPi()],
])('ad peek reads a turn of %s', async (agent, setUp) => {
  const { box, peeked } = await afterTurn(await setUp(), agent, '@@run echo hello');
  await peeked.toMatchObject({
    goal: '@@run echo hello',
    latestReply: expect.any(String),
    pendingTools: [],
    recentResults: [{ subject: 'echo hello', text: expect.stringContaining('hello'), failed: false }],
  });
  expect(await box.ad('peek', 'one', '--conversation')).toMatch(/^User +@@run echo hello\n.*Tool .*Agent /s);
});

test.each([
  ['codex', () => withCodex(), '@@detach echo hello'],
  ['gemini', () => withGemini({ mode: 'yolo' }), '@@delegate echo hello'],
])('ad peek finds the subagent of %s', async (agent, setUp, prompt) => {
  const { peeked } = await afterTurn(await setUp(), agent, prompt);
  await peeked.toMatchObject({ subagents: [{ running: false }] });
});
