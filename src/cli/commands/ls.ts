import { conflictLines } from '../../board/badges.ts';
import { rowAsJson, rowWithMergeStatusAsJson } from '../../board/json.ts';
import { loadBoard } from '../../board/load.ts';
import { type Row, sectionsOf } from '../../board/rows.ts';
import { headerLine, layoutFor, rowLine } from '../../board/table.ts';
import { coloursFor } from '../../text/colours.ts';
import { define } from '../define.ts';
import { note, print, printJson, warn } from '../output.ts';

const PIPE_COLUMNS = 400;

export const command = define(
  'ls',
  'List tasks and sessions, most urgent first',
  'ad ls',
  'ad ls --git',
  'ad ls --json',
)
  .option('--all', 'also list ended sessions that have no task')
  .option('--git', 'add commits ahead and behind, uncommitted work, readiness and conflicts')
  .option('--json', 'print the rows as JSON')
  .action(async (options: { all?: boolean; git?: boolean; json?: boolean }) => {
    const { rows, tasks, sessions } = await loadBoard(warn, options);
    if (options.git) {
      const { loadMergeStatuses } = await import('../../tasks/merge-status/merge-status.ts');
      const mergeStatuses = await loadMergeStatuses(tasks, sessions, warn);
      for (const row of rows) row.mergeStatus = row.task && mergeStatuses.get(row.task.id);
    }
    if (options.json) printJson(rows.map(options.git ? rowWithMergeStatusAsJson : rowAsJson));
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
      ...section.rows.flatMap((row) => [
        ` ${rowLine(row, layout, colours, now)}`,
        ...conflictLines(row.mergeStatus, colours).map((line) => `      ${line}`),
      ]),
    ])
    .join('\n');
}
