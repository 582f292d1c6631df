import { InvalidArgumentError, Option } from 'commander';
import { conversation, cost, diagrams, explain, peek, peekAround, tail } from '../../app/read.ts';
import { costTable } from '../../board/cost-table.ts';
import { wordFor } from '../../board/styles.ts';
import { Misuse } from '../../errors.ts';
import { startOf } from '../../sessions/cost/days.ts';
import { GROUPINGS, type Grouping } from '../../sessions/cost/totals.ts';
import { openInBrowser, writePage } from '../../sessions/diagrams/browser.ts';
import type { Diagram } from '../../sessions/diagrams/collect.ts';
import { drawAll } from '../../sessions/diagrams/draw.ts';
import { describeSnapshot } from '../../sessions/peek/describe.ts';
import type { Snapshot } from '../../sessions/peek/snapshot.ts';
import { age } from '../../text/age.ts';
import { oneLine } from '../../text/plain.ts';
import { commandContext, type SharedOptions } from '../context.ts';
import { define, REF, REF_OR_HERE } from '../define.ts';
import { wholeNumber } from '../input.ts';
import { note, print, printJson, printResult } from '../output.ts';

export const peekCommand = define(
  'peek',
  'Show what a session is doing, from its transcript',
  'ad peek login',
  'ad peek login --conversation',
)
  .argument('[ref]', `${REF}; left out, the other sessions in this directory`)
  .option('--conversation', 'print the latest prompts, replies and tool calls')
  .option('--json', 'print the summary as JSON')
  .action(async (ref: string | undefined, options: SharedOptions & { conversation?: boolean }) => {
    const context = commandContext(options);
    if (options.conversation && options.json)
      throw new Misuse('--conversation prints text, so it cannot go with --json.');
    if (options.conversation) return print(await conversation(context, { ref }));
    const describe = (snapshot: Snapshot) => describeSnapshot(snapshot, wordFor(snapshot.state));
    if (ref !== undefined) return printResult(options, await peek(context, { ref }), describe);
    const sessions = await peekAround(context, {});
    if (options.json) printJson({ schemaVersion: 1, sessions });
    else if (sessions.length > 0) print(sessions.map(describe).join('\n\n'));
    else note('No other session works in this directory. Name one of those in: ad ls');
  });

export const tailCommand = define('tail', "Print the last lines of a session's pane", 'ad tail login -n 20')
  .argument('[ref]', REF_OR_HERE)
  .option('-n, --lines <count>', 'how many lines', wholeNumber, 100)
  .option('--json', 'print the result as JSON')
  .action(async (ref: string | undefined, options: SharedOptions & { lines: number }) =>
    printResult(options, await tail(commandContext(options), { ...options, ref }), ({ lines }) => lines),
  );

type Choice = number | 'all';

const choice = (text: string): Choice => (text === 'all' ? text : wholeNumber(text));

function listDiagrams(diagrams: Diagram[]): void {
  const digits = String(diagrams.length).length;
  const width = Math.max(...diagrams.map(({ kind }) => kind.length));
  for (const { number, kind, title } of diagrams)
    print(`${String(number).padStart(digits)}  ${kind.padEnd(width)}  ${title}`);
}

export const diagramsCommand = define(
  'diagrams',
  'List, draw or open the Mermaid diagrams of a conversation',
  'ad diagrams login',
  'ad diagrams login --draw 2',
  'ad diagrams login --open',
)
  .argument('[ref]', REF_OR_HERE)
  .addOption(
    new Option('--draw <n|all>', 'draw that one, or all, in the terminal')
      .argParser(choice)
      .conflicts('open'),
  )
  .addOption(new Option('--open [n]', 'open that one, or all, in a browser').preset('all').argParser(choice))
  .addOption(new Option('--json', 'print the list as JSON, with the sources').conflicts(['draw', 'open']))
  .action(async (ref: string | undefined, options: SharedOptions & { draw?: Choice; open?: Choice }) => {
    const which = options.draw ?? options.open;
    const number = which === 'all' ? undefined : which;
    const { session_id, label, found } = await diagrams(commandContext(options), { ref, number });
    if (options.json) return printJson(found);
    if (options.draw || found.length === 0)
      return print(drawAll(found, process.stdout.columns || Number(process.env.COLUMNS) || 80));
    if (!options.open) return listDiagrams(found);
    const path = writePage(session_id, label, found);
    if (!openInBrowser(path)) note('No browser was found. Set $BROWSER, or open this page yourself:');
    print(path);
  });

function day(text: string): number {
  const start = startOf(text, Date.now());
  if (start !== undefined) return start;
  throw new InvalidArgumentError('Give a date such as 2026-01-31, or a span such as 7d or 2w.');
}

export const costCommand = define(
  'cost',
  'Show tokens and estimated cost',
  'ad cost',
  'ad cost --by day --since 7d',
)
  .addOption(new Option('--by <grouping>', 'one row for each').choices(GROUPINGS).default('task'))
  .option(
    '--since <day>',
    'a local date such as 2026-01-31, or a span such as 7d or 2w that ends with today',
    day,
  )
  .option('--json', 'print the rows as JSON')
  .action(async (options: SharedOptions & { by: Grouping; since?: number }) => {
    const { rows, total, hasEarlier } = await cost(commandContext(options), options);
    if (rows.length === 0 && !options.json)
      note(`No usage is recorded${hasEarlier ? ' since then' : ' yet'}.`);
    else printResult(options, rows, () => costTable(options.by, rows, total));
  });

const EVENTS_SHOWN = 15;

export const explainCommand = define('explain', 'Show why a session has its state', 'ad explain login')
  .argument('[ref]', REF_OR_HERE)
  .option('--json', 'print the events and the evidence as JSON')
  .action(async (ref: string | undefined, { json }: { json?: boolean }) => {
    const { label, shown, ...why } = await explain(commandContext(), { ref });
    if (json) return printJson(why);

    const { session_id, state, reason, source, since, watcher, events, evidence } = why;
    const ago = (time: string) => `${age(time, Date.now())} ago`;
    print(`${label} is ${state}${reason ? ` (${oneLine(reason)})` : ''}, from ${source}, ${ago(since)}.`);
    if (shown !== state) print(`It is shown as ${shown}, which is pinned.`);
    print(`\nRecent events of ${session_id}`);
    for (const entry of events.slice(-EVENTS_SHOWN)) {
      print(
        `  ${ago(entry.at).padStart(7)}  ${entry.source.padEnd(11)}  ${entry.event.padEnd(16)}  ${entry.state}`,
      );
    }
    print('\nEvidence now');
    for (const each of evidence) print(`  ${each.source.padEnd(11)}  ${oneLine(each.says)}`);
    print(`  ${'watcher'.padEnd(11)}  ${watcher ? 'running' : 'not running'}`);
  });
