import { hasCode } from '../errors.ts';
import { report } from './output.ts';

/** What hooks and tmux call. These skip the argument parser, since someone is waiting for them. */
const INTERNAL = new Map<string, () => Promise<(args: string[]) => Promise<void>>>([
  ['attach', async () => (await import('./internal/attach.ts')).attach],
  ['budget', async () => (await import('./internal/chores.ts')).budget],
  ['complete', async () => (await import('./internal/complete.ts')).complete],
  ['gate', async () => (await import('./internal/gate.ts')).gate],
  ['hook', async () => (await import('./internal/hook.ts')).hook],
  ['job', async () => (await import('./internal/job.ts')).job],
  ['picker-thread', async () => (await import('../picker/reading.ts')).answerPicker],
  ['seen', async () => (await import('./internal/chores.ts')).seen],
  ['serve', async () => (await import('./internal/serve.ts')).serve],
  ['sweep', async () => (await import('./internal/chores.ts')).sweep],
  ['syntax-thread', async () => (await import('../picker/review/syntax.ts')).answerScreen],
  ['watch', async () => (await import('./internal/watch.ts')).watch],
  ['whereabouts', async () => (await import('./internal/chores.ts')).whereabouts],
]);

// `ad ls | head` closes the pipe early, and a closed pane takes the terminal with it.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!hasCode(error, 'EPIPE', 'EIO')) throw error;
  });
}

// A key's popup or job has no pane. It may yet inherit one, if its server was started from another tmux.
if (process.env.AD_CLIENT) delete process.env.TMUX_PANE;

async function main(args: string[]): Promise<void> {
  const internal = INTERNAL.get(args[0] ?? '');
  if (internal) await (await internal())(args.slice(1));
  else await (await import('./program.ts')).run(args);
}

main(process.argv.slice(2)).catch((error) => {
  process.exitCode = report(error);
});
