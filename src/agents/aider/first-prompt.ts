import { existsSync, writeFileSync } from 'node:fs';
import { Failure } from '../../errors.ts';
import { ensureStateFolder } from '../../store/paths.ts';

/** `--message` exits after one turn. `--load` runs a file of slash commands, one a line, and stays. */
export function firstPromptFlags(sessionId: string, prompt: string): string[] {
  // The launch's prompt file, which goes when the agent ends. It exists already only for a very long prompt.
  const file = `${ensureStateFolder('launches')}/${sessionId}.md`;
  if (existsSync(file))
    throw new Failure('That prompt is too long to start Aider with.', {
      hint: 'Start it without one, then use: ad send',
    });
  writeFileSync(file, `/code ${prompt.trim().replace(/\s*[\r\n]\s*/g, ' ')}\n`, { mode: 0o600 });
  return ['--load', file];
}
