import { cpus } from 'node:os';
import { Sandbox } from '../support/sandbox.ts';
import { COMMAND_BENCHMARKS } from './commands.ts';
import { CONFLICT_BENCHMARKS } from './conflicts.ts';
import { GIT_HOOK_BENCHMARKS } from './git-hooks.ts';
import { PEEK_BENCHMARKS } from './peek.ts';
import { SESSION_BENCHMARKS } from './sessions.ts';
import { WATCHER_BENCHMARKS } from './watcher.ts';

// An argument chooses rows by their name: npm run bench -- picker
const chosen = [
  ...SESSION_BENCHMARKS,
  ...COMMAND_BENCHMARKS,
  ...GIT_HOOK_BENCHMARKS,
  ...CONFLICT_BENCHMARKS,
  ...PEEK_BENCHMARKS,
  ...WATCHER_BENCHMARKS,
].filter(([name]) => new RegExp(process.argv[2] ?? '', 'i').test(name));

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}\n`);
console.log('| What | Budget | Measured | | Medians |\n|---|---|---|---|---|');
for (const [name, budget, run] of chosen) {
  const box = new Sandbox();
  try {
    await box.initRepo();
    await box.enterTmux();
    const { value, note } = await run(box);
    console.log(
      `| ${name} | ${budget} | ${value.toFixed(2)} | ${value <= budget ? 'met' : '**missed**'} | ${note} |`,
    );
  } finally {
    await box.dispose();
  }
}
