// The long run: npm run test:model -- <count> [first seed] [--workers <n>] [--verbose]
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { play } from './play.ts';
import { emptyTally } from './world.ts';

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { workers: { type: 'string' }, verbose: { type: 'boolean' } },
});
const [count = 100, first = 1] = positionals.map(Number);
const workers = Number(values.workers ?? availableParallelism());
if (![count, first, workers].every((number) => Number.isInteger(number) && number > 0)) {
  console.error('Usage: npm run test:model -- <count> [first seed] [--workers <n>] [--verbose]');
  process.exit(2);
}

const total = { sequences: 0, ...emptyTally() };
const failures = new Map<string, number[]>();
const started = performance.now();
let next = first;
let isStopping = false;

// Dying at once would leave tmux servers and watchers behind.
for (const signal of ['SIGINT', 'SIGTERM'])
  process.on(signal, () => {
    isStopping = true;
  });

/** The work is in child processes, so one Node keeps every core busy. */
async function work() {
  while (next < first + count) {
    const seed = next++;
    const { tally, failure, report } = await play(seed);
    // Ctrl-C reached this sequence's processes too, so its result means nothing.
    if (isStopping) return;
    total.sequences++;
    for (const [name, number] of Object.entries(tally)) total[name] += number;
    if (failure) failures.set(failure, [...(failures.get(failure) ?? []), seed]);
    if (failure || values.verbose) console.log(`${report}\n`);
  }
}

await Promise.all(Array.from({ length: workers }, work));

const counts = Object.entries(total).map(([name, number]) => `${number} ${name}`);
console.log(`${counts.join(', ')}, in ${Math.round((performance.now() - started) / 1000)} s`);
for (const [invariant, seeds] of failures) console.log(`Broke "${invariant}": ${seeds.join(' ')}`);
if (failures.size === 0) console.log('No invariant broke.');
process.exitCode = failures.size > 0 || isStopping ? 1 : 0;
