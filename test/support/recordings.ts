import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './sandbox.ts';

export const FIXTURES = join(ROOT, 'test/fixtures');

/** The payloads that a real agent sent in one scenario. */
export function recording(agent, name) {
  const lines = readFileSync(join(FIXTURES, agent, 'hooks', `${name}.jsonl`), 'utf8').split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

export function recordedScreen(agent, name) {
  return readFileSync(join(FIXTURES, agent, 'screens', `${name}.txt`), 'utf8');
}
