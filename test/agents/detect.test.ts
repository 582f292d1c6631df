import { expect, onTestFinished, test, vi } from 'vitest';
import { detect } from '../../src/agents/choose.ts';

const SETTINGS = { agents: { mine: { command: '/opt/my-agent' } } };
const detected = (line) => {
  const { adapter, length } = detect(line.split(' '), SETTINGS);
  return [adapter.name, length];
};

test.each([
  ['claude --model m', 'claude', 1],
  ['/usr/local/bin/codex', 'codex', 1],
  ['env -u A B=1 ./gemini -m m', 'gemini', 5],
  ['npx -y @anthropic-ai/claude-code@2 hello', 'claude', 3],
  ['env A=1 pnpm dlx opencode-ai', 'opencode', 5],
  ['my-agent go', 'mine', 1],
  ['vim claude', 'shell', 1],
  ['claude-monitor', 'shell', 1],
  ['env', 'shell', 1],
])('%s is for %s', (line, name, length) => {
  expect(detected(line)).toEqual([name, length]);
});

test('AD_ADAPTER forces an adapter only if that one matches too', () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('AD_ADAPTER', 'shell');
  expect(detected('claude')[0]).toBe('shell');
  vi.stubEnv('AD_ADAPTER', 'codex');
  expect([detected('claude')[0], detected('make')[0]]).toEqual(['claude', 'shell']);
});
