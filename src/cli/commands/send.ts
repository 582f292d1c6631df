import { send } from '../../app/talk.ts';
import { describeOutcome, worstExitCode } from '../../sessions/control/outcome.ts';
import type { SharedOptions } from '../context.ts';
import { canAsk, commandContext } from '../context.ts';
import { define, REF } from '../define.ts';
import { readInput } from '../input.ts';
import { seconds } from '../numbers.ts';
import { printResult } from '../output.ts';

interface Options extends SharedOptions {
  skill?: string;
  dialog?: string;
  wait?: boolean;
  timeout?: number;
}

export const command = define(
  'send',
  "Submit text to a session's agent, or answer its question",
  'ad send login "Also add a logout button" --wait',
  'git diff | ad send login',
)
  .description(
    "Submit text to a session's agent, or answer its question. It refuses while a permission or plan dialog is open, since Enter would approve that.",
  )
  .argument('<ref>', REF)
  .argument('[text...]', 'at most 1 MiB; left out, it is read from stdin, or asked for')
  .option('--skill <name>', "invoke a skill, in that agent's own syntax")
  .option('--dialog <id>', 'only if this question is still open: "dialog" in "ad ls --json"')
  .option('--wait', 'wait for the turn, and exit as "ad wait" does')
  .option('--timeout <seconds>', 'with --wait, give up after this long', seconds)
  .option('--json', 'print the result as JSON')
  .action(async (ref: string, words: string[], options: Options) => {
    const typed = words.length > 0 || options.skill ? words.join(' ') : undefined;
    const text = typed ?? (canAsk() ? undefined : await readInput('-'));
    const result = await send(commandContext(options), { ...options, ref, text });
    printResult(options, result, () => (options.wait ? describeOutcome(result) : []));
    if (options.wait) process.exitCode = worstExitCode([result.outcome]);
  });
