import { withMergeLock } from '../../checks/clean-checkout.ts';
import type { ProjectCommand } from '../../config/commands.ts';
import { DEFAULTS } from '../../config/defaults.ts';
import type { Project } from '../../config/load.ts';
import { Failure, hasCode, messageOf } from '../../errors.ts';
import { testsRunOn } from '../../gates/rules/test.ts';
import { headsRef, resolveCommit } from '../../git/branches.ts';
import { dryMerge } from '../../git/dry-merge.ts';
import { fetchTip } from '../../git/remotes.ts';
import { scratchCommit } from '../../git/snapshot.ts';
import type { LivePullRequest } from '../../github/answers.ts';
import { mergePullRequest, viewPullRequest } from '../../github/calls.ts';
import { abridge } from '../../text/plain.ts';
import { shellLine } from '../../text/shell.ts';
import { lintMessages, planMergeCheck, testMerge } from '../checks.ts';
import { requireMerge } from '../landing/build.ts';
import { hasBeenRewritten } from '../landing/rewritten.ts';
import { type Progress, step } from '../progress.ts';
import { reloadTask, type Task } from '../record.ts';
import { requireCleanTip, requireOwnCommits } from './checks.ts';
import { baseSourceOf, recordPullRequest } from './known.ts';
import { type Confirm, objector, refusalByRules } from './objections.ts';
import { lacksCommits, type Proposed } from './propose.ts';

/**
 * Merges on GitHub, once the tree that this gives on the remote's base has passed. The task is kept.
 * Failing checks and requested changes get a warning, and stop the merge only if `confirm` says no.
 */
export async function mergeOnGitHub(
  project: Project,
  task: Task,
  { pullRequest, pushed }: Proposed,
  progress: Progress,
  offerTrust: (commands: ProjectCommand[]) => Promise<void>,
  confirm?: Confirm,
): Promise<LivePullRequest> {
  const { url, number, base, head, state, draft } = pullRequest;
  const { directory, name } = task;
  if (state === 'merged') return pullRequest;
  if (draft) throw new Failure(`#${number} is a draft.`, { hint: `Mark it as ready: gh pr ready ${number}` });
  const tip = await requireCleanTip(task);
  // GitHub takes a moment to show a push.
  if (!pushed && head.commit !== tip) throw await lacksCommits(task, pullRequest);
  if (pullRequest.checksUnknown) progress.warn(`gh's token may not read the checks of #${number}.`);
  const object = objector(tip, progress, confirm);
  await object(pullRequest);
  const remote = await baseSourceOf(directory, pullRequest);
  const fetchBase = () => fetchTip(directory, remote, headsRef(base));
  const strategy = project.settings.merge?.strategy ?? DEFAULTS['merge.strategy'];
  const conflict = (files: string[]) =>
    new Failure(`#${number} conflicts with ${base}.`, {
      code: 'conflict',
      fault: 'task',
      details: abridge(files),
      hint: `Resolve that in ${directory}, then try again: ${shellLine(['git', 'pull', '--rebase', remote, base])}`,
    });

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
    const { tree, conflicts } = await dryMerge(directory, fetch.result, tip);
    if (conflicts.length > 0) throw conflict(conflicts);
    const meant = await requireMerge(
      reloadTask(task) ?? task,
      { name: `${remote}/${base}`, commit: fetch.result },
      tip,
    );
    if (meant.tree === tree) return scratchCommit(directory, tree, [tip], 'merged');
    throw new Failure(`Some of ${name} has landed before, so GitHub's merge would not give its work.`, {
      hint: `Rebase it, then try again: ad sync ${name}`,
    });
  });
  await progress.steps([fetch, lint, build]);
  const local = (await resolveCommit(directory, headsRef(task.base))) ?? fetch.result;
  const tests = await planMergeCheck(project, local, build.result, tip);
  await offerTrust(tests.commands);
  await progress.steps([
    step('Test the result', (report) => withMergeLock(task.repository, () => testMerge(task, tests, report))),
  ]);
  // Checks may have ended during the tests.
  await object(await viewPullRequest(directory, url));
  const merge = step(`Merge #${number} (${strategy})`, async () => {
    if (testsRunOn(project, 'merge') && (await fetchBase()) !== fetch.result)
      throw new Failure(`${base} moved during the tests.`, {
        code: 'base_moved',
        hint: `Run again: ad pr --merge ${name}`,
      });
    if (await hasBeenRewritten(task, tip))
      throw new Failure(`The commits of ${name} were rewritten during the tests.`, {
        code: 'busy',
        hint: `Run again: ad pr --merge ${name}`,
      });
    await mergePullRequest(directory, url, strategy, tip).catch(async (error) => {
      if (!hasCode(error, 'gh_failed')) throw error;
      const now = await viewPullRequest(directory, url).catch(() => undefined);
      if (now?.mergeState === 'conflicting') throw conflict([]);
      throw (now && refusalByRules(task, now, remote)) ?? error;
    });
  });
  await progress.steps([merge]);

  const after = await viewPullRequest(directory, url);
  await recordPullRequest(task, after);
  if (after.state === 'open') progress.note('GitHub has queued the merge.');
  // `ad rm` looks in the base's upstream for the work.
  await fetchBase().catch((error) => progress.warn(messageOf(error)));
  return after;
}
