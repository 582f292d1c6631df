import { withMergeLock } from '../../checks/clean-checkout.ts';
import type { ProjectCommand } from '../../config/commands.ts';
import { DEFAULTS } from '../../config/defaults.ts';
import type { Project } from '../../config/load.ts';
import { Failure, messageOf } from '../../errors.ts';
import { testsRunOn } from '../../gates/rules/test.ts';
import { headsRef, resolveCommit } from '../../git/branches.ts';
import { mergedTree } from '../../git/dry-merge.ts';
import { fetchTip } from '../../git/remotes.ts';
import { scratchCommit } from '../../git/snapshot.ts';
import type { LivePullRequest } from '../../github/answers.ts';
import { mergePullRequest, viewPullRequest } from '../../github/calls.ts';
import { shellLine } from '../../text/shell.ts';
import { lintMessages, planMergeCheck, testMerge } from '../checks.ts';
import { type Progress, step } from '../progress.ts';
import type { Task } from '../record.ts';
import { requireCleanTip, requireOwnCommits } from './checks.ts';
import { baseRemoteOf, recordPullRequest } from './known.ts';
import type { Proposed } from './propose.ts';

/** Merges on GitHub, once the tree that this gives on the remote's base has passed. The task is kept. */
export async function mergeOnGitHub(
  project: Project,
  task: Task,
  { pullRequest, pushed }: Proposed,
  progress: Progress,
  offerTrust: (commands: ProjectCommand[]) => Promise<void>,
): Promise<LivePullRequest> {
  const { url, number, base, head, state, draft } = pullRequest;
  const { directory, name } = task;
  if (state === 'merged') return pullRequest;
  if (draft) throw new Failure(`#${number} is a draft.`, { hint: `Mark it as ready: gh pr ready ${number}` });
  const tip = await requireCleanTip(task);
  // GitHub takes a moment to show a push.
  if (!pushed && head.commit !== tip)
    throw new Failure(`#${number} has commits that ${name} lacks.`, {
      hint: `Take them in, in ${directory}: git pull`,
    });
  const remote = await baseRemoteOf(directory, pullRequest);
  const fetchBase = () => fetchTip(directory, remote, headsRef(base));
  const strategy = project.settings.merge?.strategy ?? DEFAULTS['merge.strategy'];

  const fetch = step(`Fetch ${base}`, async () => {
    const baseTip = await fetchBase();
    if (baseTip) return baseTip;
    throw new Failure(`${remote} has no branch ${base}.`, { hint: 'Check the remotes: git remote -v' });
  });
  const lint = step('Lint the commits', async (report) => {
    const messages = (await requireOwnCommits({ ...task, base }, remote, tip)).map(({ message }) => message);
    await lintMessages(project, { ...task, base }, messages, report);
  });
  const build = step(`Build the result on ${base}`, async () => {
    const tree = await mergedTree(directory, fetch.result, tip);
    if (tree) return scratchCommit(directory, tree, [tip], 'merged');
    throw new Failure(`#${number} conflicts with ${base}.`, {
      hint: `Resolve that in ${directory}, then try again: ${shellLine(['git', 'pull', '--rebase', remote, base])}`,
    });
  });
  await progress.steps([fetch, lint, build]);
  const local = (await resolveCommit(directory, headsRef(task.base))) ?? fetch.result;
  const tests = await planMergeCheck(project, local, build.result, tip);
  await offerTrust(tests.commands);
  const test = step('Test the result', async (report) => {
    await withMergeLock(task.repository, () => testMerge(task, tests, report));
    if (testsRunOn(project, 'merge') && (await fetchBase()) !== fetch.result)
      throw new Failure(`${base} moved during the tests.`, { hint: `Run again: ad pr --merge ${name}` });
  });
  const merge = step(`Merge #${number} (${strategy})`, () => mergePullRequest(directory, url, strategy, tip));
  await progress.steps([test, merge]);

  const after = await viewPullRequest(directory, url);
  await recordPullRequest(task, after);
  if (after.state === 'open') progress.note('GitHub has queued the merge.');
  // `ad rm` looks in the base's upstream for the work.
  await fetchBase().catch((error) => progress.warn(messageOf(error)));
  return after;
}
