import { next, open, path } from '../../app/focus.ts';
import { carefully, commandContext, type SharedOptions } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { jump } from '../jump.ts';
import { printResult } from '../output.ts';

export const nextCommand = define('next', 'Go to whatever most needs you; repeat to cycle', 'ad next')
  .option('--json', 'print where it went as JSON')
  .action((options: SharedOptions) =>
    jump(async () => {
      const result = await next(commandContext(options), {});
      printResult(options, result, () => []);
      return result ? undefined : 'Nothing is waiting for you.';
    }),
  );

export const openCommand = define(
  'open',
  "Go to a task's pane, starting it if it is queued or parked",
  'ad open login',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--json', 'print where it went as JSON')
  .action(async (ref: string | undefined, options: SharedOptions) =>
    printResult(options, await carefully(open, { ref }, options), () => []),
  );

export const pathCommand = define('path', "Print the path of a task's worktree", 'cd "$(ad path login)"')
  .argument('[ref]', REF_OR_HERE)
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, options: SharedOptions) =>
    printResult(options, await path(commandContext(options), { ref }), ({ directory }) => directory),
  );
