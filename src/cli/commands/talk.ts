import { approve, reject, send, stop, wait } from '../../app/talk.ts';
import { describeOutcome, worstExitCode } from '../../sessions/control/follow.ts';
import { canAsk, carefully, commandContext, type SharedOptions } from '../context.ts';
import { define, REF, REF_OR_HERE } from '../define.ts';
import { readInput, seconds } from '../input.ts';
import { printResult } from '../output.ts';

interface Options extends SharedOptions {
  skill?: string;
  dialog?: string;
  wait?: boolean;
  timeout?: number;
}

export const sendCommand = define(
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
    const result = await carefully(send, { ...options, ref, text }, options);
    const { outcome } = result;
    printResult(options, result, () => (outcome ? describeOutcome({ ...result, outcome }) : []));
    if (outcome) process.exitCode = worstExitCode([outcome]);
  });

export const approveCommand = define(
  'approve',
  'Approve the permission or plan dialog that is open now',
  'ad approve login',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--dialog <id>', 'only if this dialog is still open: "dialog" in "ad ls --json"')
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, options: SharedOptions & { dialog?: string }) => {
    const result = await carefully(approve, { ...options, ref }, options);
    printResult(options, result, ({ label, answered }) => `${label} approved: ${answered}`);
  });

export const rejectCommand = define(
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
    const result = await carefully(reject, { ...options, ref, reason: words.join(' ') }, options);
    printResult(options, result, ({ label, answered }) => `${label} rejected: ${answered}`);
  });

export const waitCommand = define(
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

export const stopCommand = define(
  'stop',
  "End a session's agent, and keep its task",
  'ad stop login',
  'ad stop login --turn',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--turn', 'only interrupt what it is doing')
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, options: SharedOptions & { turn?: boolean }) =>
    printResult(options, await carefully(stop, { ...options, ref }, options), () => []),
  );
