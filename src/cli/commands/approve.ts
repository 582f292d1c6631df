import { approve } from '../../app/talk.ts';
import type { SharedOptions } from '../context.ts';
import { commandContext } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { printResult } from '../output.ts';

export const command = define(
  'approve',
  'Approve the permission or plan dialog that is open now',
  'ad approve login',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--dialog <id>', 'only if this dialog is still open: "dialog" in "ad ls --json"')
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, options: SharedOptions & { dialog?: string }) => {
    const result = await approve(commandContext(options), { ...options, ref });
    printResult(options, result, ({ label, answered }) => `${label} approved: ${answered}`);
  });
