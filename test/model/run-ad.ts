import { existsSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { Violation, type World } from './world.ts';

/** A signal to ad's process group, as a terminal sends it, at one of its calls of git. */
export type Interruption = { signal: 'INT' | 'KILL'; when: 'before' | 'after'; call: number };

/** A stack trace, or one of Node's own errors, which ad prints without its stack. */
const CRASH =
  /^\s+at .+:\d+:\d+\)?$|unexpected|Cannot read properties|is not (a function|iterable|defined)|^ad: E[A-Z]+:/im;

/** With --json an error has a code, which says whether ad expected it. Older builds lack the flag. */
let hasJson: boolean;

/** Runs the built ad. Any exit code is its right, but it must end, and not by a crash. */
export async function runAd(world: World, args: string[], interruption?: Interruption) {
  hasJson ??= (await world.box.ad('rm', '--help')).includes('--json');
  const step = world.steps.push(`ad ${args.join(' ')}`) - 1;
  const options = { env: { ...world.exported, ...world.dates }, timeout: 60_000, killSignal: 'SIGKILL' };
  const argv = hasJson && !args.includes('--json') ? [...args, '--json'] : args;
  const result = interruption
    ? await interrupt(world, argv, options, interruption)
    : await world.box.run('ad', argv, options);
  world.tally.commands++;

  const { exitCode, stdout, all, wasInterrupted = false } = result;
  if (wasInterrupted) {
    world.tally.interruptions++;
    world.steps[step] += `, SIG${interruption.signal} ${interruption.when} git call ${interruption.call}`;
  }
  world.steps[step] += ` -> ${exitCode ?? result.signal}`;
  if (exitCode && !wasInterrupted) {
    world.tally.refusals++;
    world.steps[step] += `\n${result.stderr.replace(/^[✔↓].*\n|\n\{.*/gm, '').replace(/^/gm, '      ')}`;
  }
  if (result.timedOut) throw new Violation('ad ends', all);
  if (CRASH.test(all) || (result.signal && !wasInterrupted)) throw new Violation('ad does not crash', all);
  return { succeeded: exitCode === 0, wasInterrupted, stdout };
}

/** Counting calls of git, rather than time, finds the same point when a seed is played again. */
async function interrupt(world: World, args: string[], options, { signal, when, call }: Interruption) {
  const { box } = world;
  const folder = mkdtempSync(join(box.env.TMPDIR, 'shim-'));
  const git = join(box.bin, 'git');
  box.write(
    join(folder, 'git'),
    `#!/bin/sh
# Only one process can create a file, so calls that run side by side get a number each.
set -C
n=1
until true 2>/dev/null > '${folder}'/$n; do
  [ $n -lt ${call} ] || exec '${git}' "$@"
  n=$((n + 1))
done
[ $n = ${call} ] || exec '${git}' "$@"
${when === 'after' ? `'${git}' "$@"; status=$?` : ''}
kill -${signal} "-$(cat '${folder}/group')"
${when === 'after' ? 'exit $status' : `exec '${git}' "$@"`}
`,
  );
  const env = { ...options.env, PATH: `${folder}:${box.env.PATH}` };
  const script = `echo $$ > '${folder}/group'; exec ad "$@"`;
  const result = await box.run('sh', ['-c', script, 'sh', ...args], { ...options, env, detached: true });
  const wasInterrupted = existsSync(join(folder, String(call)));
  // A pane or watcher that ad started keeps this PATH. With the count used up, the shim leaves them alone.
  box.write(join(folder, String(call)), '');
  return { ...result, wasInterrupted };
}
