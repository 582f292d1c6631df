import { wait } from '../../app/talk.ts';
import { describeOutcome, worstExitCode } from '../../sessions/control/outcome.ts';
import type { SharedOptions } from '../context.ts';
import { commandContext } from '../context.ts';
import { define } from '../define.ts';
import { seconds } from '../numbers.ts';
import { printResult } from '../output.ts';

export const command = define(
  'wait',
  'Wait until sessions stop working',
  'ad wait login search --timeout 600',
)
  .description(
    'Wait until sessions stop working. The exit code is the first that applies to any of them: 1 error, 124 timed out, 3 needs input, 4 interrupted, 0 finished.',
  )
  .argument('[refs...]', 'tasks or sessions; left out, the task of this directory')
  .option('--timeout <seconds>', 'give up after this long; the sessions go on', seconds)
  .option('--json', 'print how each wait ended as JSON')
  .action(async (refs: string[], options: SharedOptions & { timeout?: number }) => {
    const results = await wait(commandContext(options), { ...options, refs });
    printResult(options, results, () => results.map(describeOutcome));
    process.exitCode = worstExitCode(results.map(({ outcome }) => outcome));
  });
