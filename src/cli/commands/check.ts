import { changedFiles, showDiff } from '../../app/diff.ts';
import { test } from '../../app/test.ts';
import { carefully, type SharedOptions } from '../context.ts';
import { define, REF, REF_OR_HERE } from '../define.ts';
import { printJson, printResult } from '../output.ts';

export const testCommand = define(
  'test',
  'Run the tests, and record the verdict on exactly those files',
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

export const diffCommand = define(
  'diff',
  "Show a task's changes against its base, uncommitted ones too",
  'ad diff login',
  'ad diff login --stat',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--stat', 'show only how much each file changed')
  .option('--json', 'print how much each file changed as JSON')
  .action(async (ref: string | undefined, options: SharedOptions & { stat?: boolean }) => {
    if (options.json) printJson(await carefully(changedFiles, { ref }, options));
    else if (!(await carefully(showDiff, { ...options, ref }, options))) process.exitCode = 1;
  });
