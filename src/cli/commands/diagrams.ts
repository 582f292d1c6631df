import { Option } from 'commander';
import { findSession } from '../../app/refs.ts';
import { Failure } from '../../errors.ts';
import { openInBrowser, writePage } from '../../sessions/diagrams/browser.ts';
import { type Diagram, diagramsIn } from '../../sessions/diagrams/collect.ts';
import { draw } from '../../sessions/diagrams/draw.ts';
import { requireTranscript } from '../../sessions/transcripts/open.ts';
import { count } from '../../text/plain.ts';
import { commandContext } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { wholeNumber } from '../numbers.ts';
import { note, print, printJson } from '../output.ts';

type Choice = number | 'all';

interface Options {
  json?: boolean;
  draw?: Choice;
  open?: Choice;
}

const choice = (text: string): Choice => (text === 'all' ? text : wholeNumber(text));

function chosen(diagrams: Diagram[], which: Choice): Diagram[] {
  if (which === 'all') return diagrams;
  const diagram = diagrams[which - 1];
  if (diagram) return [diagram];
  throw new Failure(
    `There is no diagram ${which}: the conversation has ${count(diagrams.length, 'diagram')}.`,
  );
}

function shown(diagram: Diagram): string {
  const result = draw(diagram, process.stdout.columns || Number(process.env.COLUMNS) || 80);
  const body =
    'drawing' in result ? result.drawing : `Shown as source: ${result.reason}.\n\n${diagram.source}`;
  return `${diagram.number}. ${diagram.title} (${diagram.kind})\n${body}`;
}

function list(diagrams: Diagram[]): void {
  const digits = String(diagrams.length).length;
  const width = Math.max(...diagrams.map(({ kind }) => kind.length));
  for (const { number, kind, title } of diagrams)
    print(`${String(number).padStart(digits)}  ${kind.padEnd(width)}  ${title}`);
}

export const command = define(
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
  .action(async (ref: string | undefined, options: Options) => {
    const { session, label } = await findSession(commandContext(), ref);
    const diagrams = chosen(diagramsIn(requireTranscript(session)), options.draw ?? options.open ?? 'all');
    if (options.json) return printJson(diagrams);
    if (diagrams.length === 0) return print('No diagrams in this conversation.');
    if (options.draw) return print(diagrams.map(shown).join('\n\n'));
    if (!options.open) return list(diagrams);
    const path = writePage(session.session_id, label, diagrams);
    if (!openInBrowser(path)) note('No browser was found. Set $BROWSER, or open this page yourself:');
    print(path);
  });
