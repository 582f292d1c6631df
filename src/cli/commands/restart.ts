import { restart } from '../../app/resume.ts';
import type { SharedOptions } from '../context.ts';
import { commandContext } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { printResult } from '../output.ts';
import { offerWiring } from '../wiring.ts';

export const command = define(
  'restart',
  "End a session's agent and start it again, with its conversation",
  'ad restart login',
  'ad restart login --fresh',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--fresh', 'start a new conversation')
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, options: SharedOptions & { fresh?: boolean }) => {
    const result = await restart(commandContext(options), { ...options, ref });
    printResult(options, result, ({ label, pane }) => `${label} restarted in pane ${pane}`);
    await offerWiring(result, options);
  });
