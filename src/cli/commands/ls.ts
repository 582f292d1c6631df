import { rowAsJson } from '../../board/json.ts';
import { loadBoard } from '../../board/load.ts';
import { type Row, sectionsOf } from '../../board/rows.ts';
import { headerLine, layoutFor, rowLine } from '../../board/table.ts';
import { coloursFor } from '../../text/colours.ts';
import { define } from '../define.ts';
import { note, print, printJson, warn } from '../output.ts';

const PIPE_COLUMNS = 400;

export const command = define('ls', 'List tasks and sessions, most urgent first', 'ad ls', 'ad ls --json')
  .option('--all', 'also list ended sessions that have no task')
  .option('--json', 'print an array of rows')
  .action(async (options: { all?: boolean; json?: boolean }) => {
    const { rows } = await loadBoard(warn, options);
    if (options.json) printJson(rows.map(rowAsJson));
    else if (rows.length === 0) note('No tasks yet. Start one with: ad new feature <name>');
    else print(tableOf(rows));
  });

function tableOf(rows: Row[]): string {
  const colours = coloursFor(process.stdout);
  const layout = layoutFor(rows, (process.stdout.columns || PIPE_COLUMNS) - 1);
  const now = Date.now();
  return sectionsOf(rows)
    .flatMap((section) => [
      headerLine(section, colours),
      ...section.rows.map((row) => ` ${rowLine(row, layout, colours, now)}`),
    ])
    .join('\n');
}
