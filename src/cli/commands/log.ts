import { followLog, log } from '../../app/log.ts';
import type { LogEvent } from '../../store/log.ts';
import { oneLine } from '../../text/plain.ts';
import { commandContext, type SharedOptions } from '../context.ts';
import { define, REF } from '../define.ts';
import { wholeNumberOrZero } from '../input.ts';
import { note, print } from '../output.ts';

interface Options extends SharedOptions {
  since?: number;
  follow?: boolean;
}

export const logCommand = define(
  'log',
  'Say what has happened, oldest first',
  'ad log login',
  'ad log --follow --json --since 120',
)
  .argument('[ref]', `${REF}, or a task that was removed; left out, all`)
  .option('--since <seq>', 'start after the event with this number', wholeNumberOrZero)
  .option('-f, --follow', 'go on printing events as they come')
  .option('--json', 'print each event as a line of JSON')
  .action(async (ref: string | undefined, options: Options) => {
    const [context, input] = [commandContext(options), { ref, since: options.since }];
    const show = (event: LogEvent) => print(options.json ? JSON.stringify(event) : describe(event));
    // Once its reader has gone, as after `| head`, nothing else would end it.
    process.stdout.on('error', () => process.exit());
    if (options.follow) return followLog(context, input, show);
    const events = await log(context, input);
    if (events.length === 0 && !options.json) note('Nothing has happened yet.');
    events.forEach(show);
  });

function describe(event: LogEvent): string {
  const {
    seq,
    time,
    task,
    type,
    session_id,
    state,
    turn,
    outcome,
    passed,
    commit,
    reason,
    log: path,
  } = event;
  const details = {
    state: [state, reason],
    turn: [turn, outcome],
    tested: [passed ? 'passed' : 'failed', path],
    landing: [event.step, reason],
    rebased: [`onto ${event.base}`],
    renamed: [`from ${event.from}`],
    moved: [`to ${event.to ?? 'this machine'}`],
    rewound: [`to turn ${turn}`],
    landed: [String(commit ?? '').slice(0, 7)],
  }[type] ?? [reason];
  const when = new Date(time).toLocaleString('sv');
  const words = [seq, when, task ?? String(session_id).slice(0, 8), type.replace('_', ' '), ...details];
  return words.flatMap((word) => (word ? oneLine(String(word)) : [])).join('  ');
}
