import { Option } from 'commander';
import { loadBoard } from '../../board/load.ts';
import { requireTask } from '../../board/resolve.ts';
import { testCommand } from '../../config/commands.ts';
import { loadProject } from '../../config/load.ts';
import { Misuse } from '../../errors.ts';
import { describePullRequest } from '../../github/pull-request.ts';
import { wakeWatcher } from '../../sessions/inbox/wake.ts';
import { mergeOnGitHub } from '../../tasks/pull-requests/merge.ts';
import { proposeTask, type Wording } from '../../tasks/pull-requests/propose.ts';
import { oneLine } from '../../text/plain.ts';
import { offerTrust } from '../ask.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { readInput } from '../input.ts';
import { print, printJson, warn } from '../output.ts';
import { requireRow } from '../refs.ts';
import { withSteps } from '../steps.ts';

type Options = Wording & { bodyFile?: string; merge?: boolean; json?: boolean; yes?: boolean };

export const command = define(
  'pr',
  'Lint, test and push a task, and open or show its pull request',
  'ad pr login',
  'ad pr login --title "feat: add a login form" --body-file notes.md',
  'ad pr login --merge',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--title <title>', "a new pull request's title; left out, the first commit's subject")
  .option('--body <text>', 'its description; left out, taken from the commits')
  .addOption(
    new Option('--body-file <file>', 'read the description from a file; - is stdin').conflicts('body'),
  )
  .addOption(new Option('--draft', 'open it as a draft').conflicts('merge'))
  .option('--merge', 'merge it on GitHub, behind the test gate')
  .option('--json', 'print the pull request as JSON')
  .action(propose);

async function propose(ref: string | undefined, options: Options): Promise<void> {
  if (options.title?.trim() === '')
    throw new Misuse('The title is empty.', { hint: 'Give one, or leave out --title.' });
  const body = options.bodyFile === undefined ? options.body : await readInput(options.bodyFile);
  const task = requireTask(await requireRow(await loadBoard(warn), ref));
  const project = await loadProject(task.repository, warn);
  const test = project.settings.gates?.test !== false && (await testCommand(project, task.directory));
  if (test) await offerTrust(task.repository, [test], options);

  const { pullRequest, created, pushed } = await withSteps(async (progress) => {
    const proposed = await proposeTask(project, task, { ...options, body }, progress);
    if (!options.merge) return proposed;
    return { ...proposed, pullRequest: await mergeOnGitHub(project, task, proposed, progress) };
  }).finally(wakeWatcher);

  const { number, url, state, draft, checks, review, failedChecks: failed_checks } = pullRequest;
  if (options.json)
    return printJson({
      name: task.name,
      number,
      url,
      state,
      draft,
      checks,
      review,
      failed_checks,
      created,
      pushed,
    });
  print(`${oneLine(url)}  ${describePullRequest(pullRequest)}`);
  for (const check of failed_checks) print(`  failed: ${oneLine(check)}`);
}
