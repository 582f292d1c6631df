import { Listr, ListrLogger, ProcessOutput } from 'listr2';
import { Cancelled } from '../errors.ts';
import type { Progress } from '../tasks/progress.ts';
import { coloursFor } from '../text/colours.ts';
import { plain } from '../text/plain.ts';
import { note, warn } from './output.ts';

/**
 * Shows an operation's steps on stderr as they run.
 * Ctrl-C takes effect between two steps, so that the operation can take back what it began.
 */
export async function withSteps<T>(operation: (progress: Progress) => Promise<T>): Promise<T> {
  let interrupted = false;
  const interrupt = () => {
    interrupted = true;
  };
  let held: (() => void)[] | undefined;
  const afterStep = (say: (message: string) => void) => (message: string) =>
    held ? void held.push(() => say(message)) : say(message);

  const step = async <R>(title: string, work: () => Promise<R>): Promise<R> => {
    if (interrupted) throw new Cancelled();
    held = [];
    // Only while a step runs: between steps, as when waiting for a lock, Ctrl-C just ends the command.
    process.on('SIGINT', interrupt).on('SIGHUP', interrupt);
    const result = work();
    await show(plain(title), result);
    process.off('SIGINT', interrupt).off('SIGHUP', interrupt);
    for (const say of held) say();
    held = undefined;
    return result;
  };
  return operation({ step, note: afterStep(note), warn: afterStep(warn) });
}

async function show(title: string, work: Promise<unknown>): Promise<void> {
  const succeeded = work.then(
    () => true,
    () => false,
  );
  if (!coloursFor(process.stderr).isColorSupported || !process.stdout.isTTY) {
    return note(`${(await succeeded) ? '✔' : '✖'} ${title}`);
  }
  // The error itself is printed once, at the end; the list only marks the step.
  const task = async () => {
    if (!(await succeeded)) throw new Error(title);
  };
  const logger = new ListrLogger({
    useIcons: false,
    processOutput: new ProcessOutput(process.stderr, process.stderr),
  });
  await new Listr([{ title, task }], {
    exitOnError: false,
    registerSignalListeners: false,
    rendererOptions: { logger },
  }).run();
}
