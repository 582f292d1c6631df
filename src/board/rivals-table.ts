import type { Colours } from '../text/colours.ts';
import { clip, fit, widthOf } from '../text/columns.ts';
import { oneLine } from '../text/plain.ts';

interface Compared {
  name: string;
  agent: string;
  state: string;
  tests: string | null;
  files: number;
  added: number;
  removed: number;
  cost_usd: number | null;
  seconds: number | null;
  reply: string | null;
}

const AT_REST = ['idle_prompt', 'done', 'pr', 'merged'];

const duration = (seconds: number): string =>
  seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, '0')}s`;

/** A header, and a line for each. Where room is short, the agent is the first to go. */
export function rivalsTable(
  rivals: Compared[],
  columns: number,
  colours: Colours,
  chosen?: string,
): string[] {
  const testsOf = ({ state, tests }: Compared) =>
    AT_REST.includes(state)
      ? colours[tests === 'passed' ? 'green' : tests === 'failed' ? 'red' : 'dim'](tests ?? 'untested')
      : colours.blue(state);
  const cells: [string, (rival: Compared) => string][] = [
    [
      '',
      ({ name }) =>
        (name === chosen ? colours.inverse : String)(clip(oneLine(name), Math.floor(columns / 3))),
    ],
    ...(columns >= 70 ? [['agent', ({ agent }: Compared) => oneLine(agent)] as (typeof cells)[number]] : []),
    ['tests', testsOf],
    ['files', ({ files, added, removed }) => `${files} +${added} -${removed}`],
    ['cost', ({ cost_usd }) => (cost_usd === null ? '-' : `$${cost_usd.toFixed(2)}`)],
    ['time', ({ seconds }) => (seconds === null ? '-' : duration(seconds))],
  ];
  const table = [
    cells.map(([title]) => colours.dim(title)),
    ...rivals.map((rival) => cells.map(([, cell]) => cell(rival))),
  ];
  const widths = cells.map((_, at) => Math.max(...table.map((line) => widthOf(line[at] ?? ''))));
  const gap = columns >= 70 ? '  ' : ' ';
  return table.map((line, at) => {
    const start = line.map((cell, index) => fit(cell, widths[index] ?? 0)).join(gap) + gap;
    return (start + clip(oneLine(rivals[at - 1]?.reply ?? ''), columns - widthOf(start))).trimEnd();
  });
}
