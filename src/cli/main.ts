import { hasCode } from '../errors.ts';
import { report } from './output.ts';

/** What hooks and tmux call. These skip the argument parser, since someone is waiting for them. */
const INTERNAL = new Map<string, () => Promise<{ run(args: string[]): Promise<void> }>>([
  ['budget', () => import('./internal/budget.ts')],
  ['complete', () => import('./internal/complete.ts')],
  ['gate', () => import('./internal/gate.ts')],
  ['hook', () => import('./internal/hook.ts')],
  ['recover', () => import('./internal/recover.ts')],
  ['seen', () => import('./internal/seen.ts')],
  ['sweep', () => import('./internal/sweep.ts')],
  ['watch', () => import('./internal/watch.ts')],
  ['whereabouts', () => import('./internal/whereabouts.ts')],
]);

// `ad ls | head` closes the pipe early, and a closed pane takes the terminal with it.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!hasCode(error, 'EPIPE', 'EIO')) throw error;
  });
}

async function main(args: string[]): Promise<void> {
  const internal = INTERNAL.get(args[0] ?? '');
  if (internal) await (await internal()).run(args.slice(1));
  else await (await import('./program.ts')).run(args);
}

main(process.argv.slice(2)).catch((error) => {
  process.exitCode = report(error);
});
