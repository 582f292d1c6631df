import { InvalidArgumentError, Option } from 'commander';
import { loadExpenses } from '../../board/cost.ts';
import { costTable } from '../../board/cost-table.ts';
import { loadBoard } from '../../board/load.ts';
import { startOf } from '../../sessions/cost/days.ts';
import { GROUPINGS, type Grouping, totalOf, totalsBy } from '../../sessions/cost/totals.ts';
import { define } from '../define.ts';
import { note, print, printJson, warn } from '../output.ts';

function day(text: string): number {
  const start = startOf(text, Date.now());
  if (start !== undefined) return start;
  throw new InvalidArgumentError('Give a date such as 2026-01-31, or a span such as 7d or 2w.');
}

export const command = define(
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
  .action(async ({ by, since, json }: { by: Grouping; since?: number; json?: boolean }) => {
    const all = loadExpenses(await loadBoard(warn), warn);
    const expenses = since === undefined ? all : all.filter(({ charge }) => charge.at >= since);
    const rows = totalsBy(by, expenses);
    if (json) return printJson(rows);
    if (rows.length === 0) return note(`No usage is recorded${all.length > 0 ? ' since then' : ' yet'}.`);
    print(costTable(by, rows, totalOf(expenses)).join('\n'));
  });
