import { test, testSeveral } from '../../app/test.ts';
import { Failure, Misuse } from '../../errors.ts';
import { untilInterrupted } from '../../host/caller.ts';
import { carefully, commandContext, type SharedOptions } from '../context.ts';
import { define } from '../define.ts';
import { note, print, printJson, printResult, report } from '../output.ts';

export const testCommand = define(
  'test',
  'Run the tests, and record the verdict on exactly those files',
  'ad test',
  'ad test login search',
  'ad test --all',
)
  .argument('[refs...]', 'the tasks, a few at a time; left out, this checkout')
  .option('--all', 'test every task of this repository')
  .option('--json', 'print the result as JSON, and the output of the tests on stderr')
  .action(async (refs: string[], options: SharedOptions & { all?: boolean }) => {
    if (options.all && refs.length > 0) throw new Misuse('Name the tasks or give --all, not both.');
    if (options.all || refs.length > 1) return untilInterrupted(() => testEach(refs, options));
    const result = await carefully(test, { ref: refs[0] }, options);
    printResult(options, result, ({ tree }) => `The tests passed on tree ${tree.slice(0, 7)}.`);
  });

async function testEach(refs: string[], options: SharedOptions): Promise<void> {
  const results: object[] = [];
  await testSeveral(commandContext(options), refs, ({ task: { name, repository }, outcome }) => {
    const about = { name, repo: repository.name };
    if (typeof outcome === 'string') {
      results.push({ ...about, passed: true, tree: outcome });
      if (!options.json) print(`${name} passed on tree ${outcome.slice(0, 7)}`);
      return;
    }
    const { code, message, fault } = outcome;
    results.push({ ...about, passed: false, tree: null, error: { code, message, fault } });
    process.exitCode = report(new Failure(`${name}: ${message}`, outcome));
  });
  if (options.json) printJson(results);
  if (results.length === 0) note('There is no task to test.');
}
