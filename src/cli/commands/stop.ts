import { stop } from '../../app/talk.ts';
import type { SharedOptions } from '../context.ts';
import { commandContext } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { printResult } from '../output.ts';

export const command = define(
  'stop',
  "End a session's agent, and keep its task",
  'ad stop login',
  'ad stop login --turn',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--turn', 'only interrupt what it is doing')
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, options: SharedOptions & { turn?: boolean }) =>
    printResult(options, await stop(commandContext(options), { ...options, ref }), () => []),
  );
