import type { Context, UseCase } from '../app/context.ts';
import { keysOf } from '../app/refs.ts';
import { Failure } from '../errors.ts';
import { stopIfCancelled, untilInterrupted } from '../host/caller.ts';
import { commandContext, type SharedOptions } from './context.ts';
import { print, printJson, report } from './output.ts';

/**
 * Runs a use case on each that is named. A wrong name stops all of them, and any other failure only its own.
 * The JSON is an array if several were named.
 */
export function forEachRef<Result>(
  refs: string[],
  options: SharedOptions,
  run: UseCase<string | undefined, Result>,
  describe: (result: Result) => string | undefined,
): Promise<void> {
  const results: Result[] = [];
  const one = async (context: Context, ref: string | undefined) => {
    const result = await run(context, ref);
    results.push(result);
    const line = !options.json && describe(result);
    if (line) print(line);
  };
  return untilInterrupted(async () => {
    const context = commandContext(options);
    if (refs.length <= 1) await one(context, refs[0]);
    else {
      for (const key of await keysOf(context, refs)) {
        stopIfCancelled();
        await one(context, key).catch((error) => {
          if (!(error instanceof Failure)) throw error;
          process.exitCode = report(error);
        });
      }
    }
    if (options.json) printJson(refs.length > 1 ? results : results[0]);
  });
}
