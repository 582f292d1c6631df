import { reject } from '../../app/talk.ts';
import type { SharedOptions } from '../context.ts';
import { commandContext } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { printResult } from '../output.ts';

export const command = define(
  'reject',
  'Reject the dialog that is open now',
  'ad reject login',
  'ad reject login "Use pnpm"',
)
  .argument('[ref]', REF_OR_HERE)
  .argument('[reason...]', 'what the agent should do instead; left out, its turn ends')
  .option('--dialog <id>', 'only if this dialog is still open: "dialog" in "ad ls --json"')
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, words: string[], options: SharedOptions & { dialog?: string }) => {
    const result = await reject(commandContext(options), { ...options, ref, reason: words.join(' ') });
    printResult(options, result, ({ label, answered }) => `${label} rejected: ${answered}`);
  });
