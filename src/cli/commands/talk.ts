import { approve, reject, send, stop } from '../../app/talk.ts';
import { wait } from '../../app/wait.ts';
import { describeOutcome, worstExitCode } from '../../sessions/control/follow.ts';
import { canAsk, carefully, commandContext, type SharedOptions } from '../context.ts';
import { define, REF, REF_OR_HERE, REFS_OR_HERE } from '../define.ts';
import { forEachRef } from '../each.ts';
import { readInput, seconds } from '../input.ts';
import { note, printResult } from '../output.ts';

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
  'ad open "$(ad wait --any)"',
)
  .description(
    'Wait until sessions stop working. The exit code is the first that applies to any of them: 1 error, 124 timed out, 3 needs input, 4 interrupted, 0 finished.',
  )
  .argument('[refs...]', REFS_OR_HERE)
  .option(
    '--any',
    'return when the first one stops, and print its name; with none named, of all that are at work',
  )
  .option('--timeout <seconds>', 'give up after this long; the sessions go on', seconds)
  .option('--json', 'print how each wait ended as JSON')
  .action(async (refs: string[], options: SharedOptions & { timeout?: number; any?: boolean }) => {
    const results = await wait(commandContext(options), { ...options, refs });
    const stopped = results.filter(({ outcome }) => outcome !== 'timed out');
    printResult(options, results, () =>
      options.any ? stopped.map(({ label }) => label) : results.map(describeOutcome),
    );
    if (options.any && !options.json) for (const each of results) note(describeOutcome(each));
    process.exitCode = worstExitCode(results.map(({ outcome }) => outcome));
  });

export const stopCommand = define(
  'stop',
  'End the agents of sessions, and keep their tasks',
  'ad stop login search',
  'ad stop login --turn',
)
  .argument('[refs...]', REFS_OR_HERE)
  .option('--turn', 'only interrupt what they are doing')
  .option('--json', 'print the result as JSON')
  .action((refs: string[], options: SharedOptions & { turn?: boolean }) =>
    forEachRef(
      refs,
      options,
      (context, ref) => stop(context, { ...options, ref }),
      () => undefined,
    ),
  );
