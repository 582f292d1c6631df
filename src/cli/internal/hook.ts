import { readFileSync } from 'node:fs';
import { adapterNamed } from '../../agents/registry.ts';
import { checkCommand } from '../../sessions/check-command.ts';

/** `ad hook <agent>`, called by the shell hook with a payload that a gate may care about. */
export async function hook([agent = '']: string[]): Promise<void> {
  const gatekeeper = adapterNamed(agent)?.gate;
  const question = gatekeeper?.read(JSON.parse(readFileSync(0, 'utf8')));
  if (!gatekeeper || !question) return;
  const answer = await checkCommand(question, gatekeeper);
  // Saying nothing leaves the command to the agent's own permission rules.
  if (Object.values(answer).some(Boolean))
    process.stdout.write(`${JSON.stringify(gatekeeper.answer(answer))}\n`);
}
