import { writeSync } from 'node:fs';
import { Listr, ListrLogger, type ListrTask, ProcessOutput } from 'listr2';
import { Cancelled } from '../errors.ts';
import type { Step } from '../tasks/progress.ts';
import { coloursFor } from '../text/colours.ts';
import { oneLine, plain } from '../text/plain.ts';
import { note } from './output.ts';

const SHOW_CURSOR = '\x1b[?25h';

/** Draws a command's steps on stderr as they run. Without a terminal each gets a line when it ends. */
export async function showSteps(steps: Step<unknown>[]): Promise<void> {
  const isDrawn = coloursFor(process.stderr).isColorSupported && process.stdout.isTTY;
  const logger = new ListrLogger({
    useIcons: false,
    processOutput: new ProcessOutput(process.stderr, process.stderr),
  });
  const tasks = steps.map((step) => taskOf(step, isDrawn ? () => {} : note));
  const stopWatching = isDrawn ? allowSuspending(steps.length) : undefined;
  await new Listr(tasks, {
    silentRendererCondition: !isDrawn,
    registerSignalListeners: false,
    // An error is printed once, at the end.
    rendererOptions: { logger, showErrorMessage: false, formatOutput: 'wrap' },
  })
    .run()
    .finally(stopWatching);
}

/** On Ctrl-Z the shell gets its cursor back. On `fg` the list, which redraws over the lines above it, gets room. */
function allowSuspending(steps: number): () => void {
  const suspend = () => {
    // The list holds back what is written to the stream.
    writeSync(process.stderr.fd, SHOW_CURSOR);
    process.kill(process.pid, 'SIGTSTP');
    writeSync(process.stderr.fd, '\n'.repeat(steps + 2));
    process.once('SIGTSTP', suspend);
  };
  process.once('SIGTSTP', suspend);
  return () => process.off('SIGTSTP', suspend);
}

function taskOf({ title, run }: Step<unknown>, tell: (line: string) => void): ListrTask {
  return {
    title: plain(title),
    async task(_context, task) {
      let ending = `✔ ${title}`;
      const skip = (reason: string): undefined => {
        ending = `↓ ${title}: ${reason}`;
        task.skip(plain(`${title}: ${reason}`));
      };
      const output = (text: string) => {
        const last = text
          .trim()
          .split(/[\r\n]/)
          .at(-1);
        if (last) task.output = oneLine(last);
      };
      await run({ skip, output }).catch((error) => {
        if (!(error instanceof Cancelled)) tell(`✖ ${title}`);
        throw error;
      });
      tell(ending);
    },
  };
}
