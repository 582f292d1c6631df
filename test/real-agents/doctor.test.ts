import { expect, test } from 'vitest';
import { doctor } from '../doctor/support.ts';
import { withClaude } from './support/claude.ts';
import { withCodex } from './support/codex.ts';
import { withGemini } from './support/gemini.ts';
import { withOpenCode } from './support/opencode.ts';
import { withPi } from './support/pi.ts';

const AGENTS = {
  claude: withClaude,
  codex: withCodex,
  gemini: withGemini,
  opencode: withOpenCode,
  pi: withPi,
};

test.each(Object.entries(AGENTS))('the doctor reads the version of %s', async (name, setUp) => {
  const { box } = await setUp();
  const { fine } = await doctor(box);
  expect(fine).toContainEqual(expect.stringMatching(`^agents: ${name}: .*, the tested version`));
});
