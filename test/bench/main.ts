import { cpus } from 'node:os';
import { Sandbox } from '../support/sandbox.ts';
import { boardBenchmarks } from './board.ts';
import { conflictBenchmarks } from './conflicts.ts';
import { hookBenchmarks } from './hooks.ts';
import { hostBenchmarks } from './hosts.ts';
import { peekBenchmarks } from './peek.ts';
import { queueBenchmarks } from './queue.ts';
import { reviewBenchmarks } from './review.ts';
import { taskBenchmarks } from './tasks.ts';
import { watcherBenchmarks } from './watcher.ts';

// A benchmark has rows that share one set-up. Each row is its name, its budget, and any other budget at ten times the size.
const ALL = [
  hookBenchmarks,
  boardBenchmarks,
  taskBenchmarks,
  queueBenchmarks,
  hostBenchmarks,
  conflictBenchmarks,
  watcherBenchmarks,
  peekBenchmarks,
  reviewBenchmarks,
].flat();

// npm run bench -- <part of a row's name> [1 or 10]
const [pattern = '', only] = process.argv.slice(2);
const scales = only ? [Number(only)] : [1, 10];

async function measure({ run, hasOneSize }, scale) {
  if (hasOneSize && scale > 1) return [];
  const box = new Sandbox();
  const abandon = () => void box.dispose().finally(() => process.exit(1));
  process.once('SIGINT', abandon);
  try {
    await box.initRepo();
    await box.enterTmux();
    return [await run(box, scale)].flat();
  } finally {
    process.off('SIGINT', abandon);
    await box.dispose();
  }
}

function cell(result, budget) {
  if (!result) return '';
  const { value, note } = result;
  const figure = Number.isInteger(value) ? value : value.toFixed(value < 20 ? 2 : 0);
  return `${value <= budget ? figure : `**${figure}, missed**`}${note ? ` (${note})` : ''}`;
}

const line = (cells) => console.log(`| ${cells.join(' | ')} |`);
console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}\n`);
line(['What', 'Budget', ...scales.map((scale) => (scale === 1 ? 'At its size' : `At ${scale} times`))]);
line(Array(2 + scales.length).fill('---'));
for (const benchmark of ALL.filter(({ rows }) =>
  rows.some(([name]) => new RegExp(pattern, 'i').test(name)),
)) {
  const results = [];
  for (const scale of scales) results.push(await measure(benchmark, scale));
  for (const [row, [name, ...budgets]] of benchmark.rows.entries()) {
    const budgetAt = (scale) => (scale === 1 ? budgets[0] : budgets.at(-1));
    line([name, budgets.join('; '), ...scales.map((scale, at) => cell(results[at][row], budgetAt(scale)))]);
  }
}
