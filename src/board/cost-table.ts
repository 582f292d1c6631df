import { homeWord } from '../host/home.ts';
import type { CostRow, Grouping, Total } from '../sessions/cost/totals.ts';
import { statePath } from '../store/paths.ts';
import { fit, widthOf } from '../text/columns.ts';
import { oneLine } from '../text/plain.ts';

const HEADINGS = ['INPUT', 'OUTPUT', 'CACHE READ', 'CACHE WRITE', 'COST'];
const NAME_COLUMNS = 40;
const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });

export function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? '<$0.01' : `$${amount.toFixed(2)}`;
}

export function costTable(grouping: Grouping, rows: CostRow[], total: Total): string[] {
  const label = (row: CostRow) =>
    row.repository && rows.some((other) => other.name === row.name && other.repository !== row.repository)
      ? `${row.repository}/${row.name}`
      : row.name;
  const table = [
    [grouping.toUpperCase(), ...HEADINGS],
    ...rows.map((row) => [oneLine(label(row)), ...figures(row)]),
    ['Total', ...figures(total)],
  ];
  const widest = (column: number) => Math.max(...table.map((cells) => widthOf(cells[column] ?? '')));
  const [nameWidth, widths] = [Math.min(widest(0), NAME_COLUMNS), HEADINGS.map((_, at) => widest(at + 1))];
  const lines = table.map(([name = '', ...cells]) =>
    [fit(name, nameWidth), ...cells.map((cell, at) => cell.padStart(widths[at] ?? 0))].join('  '),
  );
  return [...lines, ...howToPrice(total.unpriced_models.map((model) => oneLine(model)))];
}

function howToPrice(models: string[]): string[] {
  if (models.length === 0) return [];
  return [
    '',
    `No price is known for ${models.join(', ')}, so the real cost is higher than budgets count.`,
    `Add it to ${homeWord(statePath('settings.toml'))}, in dollars per million tokens:`,
    ...models.flatMap((model) => [
      '',
      `[prices.${JSON.stringify(model)}]`,
      ...['input', 'output', 'cache_read', 'cache_write'].map((kind) => `${kind} = <dollars>`),
    ]),
  ];
}

function figures(total: Total): string[] {
  const { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost_usd } = total;
  const counts = [input_tokens, output_tokens, cache_read_tokens, cache_write_tokens].map(COMPACT.format);
  const more = total.unpriced_models.length > 0 ? '+?' : '';
  return [...counts, cost_usd === null ? 'no price' : dollars(cost_usd) + more];
}
