import { Option } from 'commander';
import { withdrawLanding } from '../../app/auto/request.ts';
import { pullRequest, pullRequestLines } from '../../app/pull-request.ts';
import type { Wording } from '../../tasks/pull-requests/propose.ts';
import { carefully } from '../context.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { readInput } from '../input.ts';
import { printResult } from '../output.ts';

type Options = Wording & {
  bodyFile?: string;
  merge?: boolean;
  auto?: boolean;
  json?: boolean;
  yes?: boolean;
};

export const prCommand = define(
  'pr',
  'Lint, test and push a task, and open or show its pull request',
  'ad pr login',
  'ad pr login --title "feat: add a login form" --body-file notes.md',
  'ad pr login --merge',
  'ad pr login --auto',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--title <title>', "a new pull request's title; left out, the first commit's subject")
  .option('--body <text>', 'its description; left out, taken from the commits')
  .addOption(
    new Option('--body-file <file>', 'read the description from a file; - is stdin').conflicts('body'),
  )
  .addOption(new Option('--draft', 'open it as a draft').conflicts('merge'))
  .option('--merge', 'merge it on GitHub, behind the test gate')
  .addOption(
    new Option(
      '--auto',
      'send failing checks and review to the agent, push its fixes, and merge when GitHub allows',
    ).conflicts('merge'),
  )
  .addOption(new Option('--no-auto', 'withdraw that, and push nothing').conflicts('merge'))
  .option('--json', 'print the pull request as JSON')
  .action(propose);

async function propose(ref: string | undefined, options: Options): Promise<void> {
  if (options.auto === false)
    return printResult(
      options,
      await carefully(withdrawLanding, { ref }, options),
      ({ name }) => `${name} will not land by itself`,
    );
  const body = options.bodyFile === undefined ? options.body : await readInput(options.bodyFile);
  printResult(options, await carefully(pullRequest, { ...options, ref, body }, options), pullRequestLines);
}
