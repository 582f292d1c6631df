import { stopIfCancelled } from '../host/caller.ts';

/** How a long operation tells the user what it is doing. */
export interface Progress {
  /** Runs steps in order, up to the first that fails. */
  steps(steps: Step<unknown>[]): Promise<void>;
  note(message: string): void;
  warn(message: string): void;
  /** Gets the output of `ad test` as it comes, where someone is watching. */
  output?: NodeJS.WritableStream;
}

/** What a step can say of itself while it runs. */
export interface StepReport {
  /** It did nothing, and gets no tick. */
  skip(reason: string): undefined;
  output(text: string): void;
}

export interface Step<T> {
  title: string;
  run(report: StepReport): Promise<void>;
  /** For the steps that come after it. */
  result: T;
}

export function step<T>(title: string, work: (report: StepReport) => Promise<T>): Step<T> {
  const made: Step<T> = {
    title,
    result: undefined as T,
    async run(report) {
      stopIfCancelled();
      made.result = await work(report);
    },
  };
  return made;
}

/** For where no list of steps can be drawn. */
export function notesOnly(note: Progress['note'], warn = note): Progress {
  const report = { skip: (reason: string) => void note(reason), output: () => {} };
  const steps = async (list: Step<unknown>[]) => {
    for (const each of list) await each.run(report);
  };
  return { steps, note, warn };
}
