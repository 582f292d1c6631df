import { test } from '../../app/test.ts';
import type { SharedOptions } from '../context.ts';
import { define, REF } from '../define.ts';
import { printResult } from '../output.ts';
import { carefully } from '../steps.ts';

export const command = define(
  'test',
  'Run the tests, and record a pass for exactly those files',
  'ad test',
  'ad test login',
)
  .argument('[ref]', `${REF}; left out, this checkout`)
  .option('--json', 'print the result as JSON, and the output of the tests on stderr')
  .action(async (ref: string | undefined, options: SharedOptions) =>
    printResult(
      options,
      await carefully(test, { ref }, options),
      ({ tree }) => `The tests passed on tree ${tree.slice(0, 7)}.`,
    ),
  );
