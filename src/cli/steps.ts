import { Listr, ListrLogger, ProcessOutput } from 'listr2';
import type { Context, UseCase } from '../app/context.ts';
import { stopIfCancelled, untilInterrupted } from '../host/caller.ts';
import { coloursFor } from '../text/colours.ts';
import { plain } from '../text/plain.ts';
import type { SharedOptions } from './context.ts';
import { commandContext } from './context.ts';
import { note, warn } from './output.ts';

/** Runs a use case that must not be cut off anywhere: Ctrl-C stops it where it can tidy up. Its steps show on stderr. */
export function carefully<Input, Result>(
  run: UseCase<Input, Result>,
  input: Input,
  options: SharedOptions,
): Promise<Result> {
  return untilInterrupted(() => run(withSteps(commandContext(options)), input));
}

export function withSteps(context: Context): Context {
  let held: (() => void)[] | undefined;
  const afterStep = (say: (message: string) => void) => (message: string) =>
    held ? void held.push(() => say(message)) : say(message);

  const step = async <R>(title: string, work: () => Promise<R>): Promise<R> => {
    stopIfCancelled();
    held = [];
    const result = work();
    await show(plain(title), result);
    for (const say of held) say();
    held = undefined;
    return result;
  };
  return {
    ...context,
    progress: { ...context.progress, step, note: afterStep(note), warn: afterStep(warn) },
  };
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
