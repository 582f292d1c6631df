import { reader as claude } from './claude/transcript.ts';
import { reader as codex } from './codex/transcript.ts';
import { reader as gemini } from './gemini/transcript.ts';
import { reader as pi } from './pi/transcript.ts';
import type { Reader } from './transcript.ts';

/** Apart from the adapters, so that a command which reads no transcript does not load them. */
const READERS = new Map<string, Reader>(Object.entries({ claude, codex, gemini, pi }));

export function readerOf(agent: string | null): Reader | undefined {
  return READERS.get(agent ?? '');
}
