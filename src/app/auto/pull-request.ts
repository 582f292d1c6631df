import * as z from 'zod/mini';
import { withMergeLock } from '../../checks/clean-checkout.ts';
import { loadProject, type Project } from '../../config/load.ts';
import { Failure } from '../../errors.ts';
import { headsRef } from '../../git/branches.ts';
import { askGit } from '../../git/run.ts';
import type { LivePullRequest } from '../../github/answers.ts';
import { RateLimited } from '../../github/run.ts';
import { onBehalfOf } from '../../host/caller.ts';
import { sessionsNow } from '../../tasks/busy.ts';
import { type AutoTask, isDue, isLanding } from '../../tasks/landing/auto.ts';
import { updateAuto } from '../../tasks/landing/auto-steps.ts';
import { rebaseTask, restack } from '../../tasks/landing/rebase.ts';
import { destinationOf } from '../../tasks/landing/stacks.ts';
import { fetchBase, upstreamOf } from '../../tasks/landing/upstream.ts';
import { withTask } from '../../tasks/lock.ts';
import { logEvent } from '../../tasks/log.ts';
import { requireCleanTip } from '../../tasks/pull-requests/checks.ts';
import { type Feedback, newFeedback } from '../../tasks/pull-requests/feedback.ts';
import { lookUpPullRequest, recordPullRequest } from '../../tasks/pull-requests/known.ts';
import { mergeOnGitHub } from '../../tasks/pull-requests/merge.ts';
import { followMerge } from '../../tasks/pull-requests/merged.ts';
import { lacksCommits, proposeTask, takeInCommits } from '../../tasks/pull-requests/propose.ts';
import { loadTasks, reloadTask, type Task } from '../../tasks/record.ts';
import { updateTask } from '../../tasks/update.ts';
import { hasLandedWork } from '../../tasks/worktree-state.ts';
import { type Context, useCase } from '../context.ts';
import { reasonOf } from '../hand-back.ts';
import { moveChildren } from '../restack.ts';
import { contextOf, postpone, settle, stop, tellAgent } from './setbacks.ts';

const POLL_MS = { least: 5000, most: 60_000 };
/** How long after a push "no checks" may only mean "none yet". */
const START_MS = { withWorkflows: 120_000, without: 10_000 };
/** A pull request may wait for days, over which the network comes and goes. This many take about 40 minutes. */
const MOST_FAILURES = 9;

type Next = { waitsFor: string } | Feedback | 'merged';

/** One look at a pull request that is to be merged when it can, and whatever follows from that. */
export const tendPullRequest = useCase(
  { input: z.object({ id: z.string() }), result: z.void() },
  async (given, { id }) => {
    const [tasks, sessions] = [loadTasks(given.progress.warn), await sessionsNow()];
    const task = tasks.find((each) => each.id === id);
    if (!task || !isDue(task, tasks, sessions) || task.auto.via !== 'pr') return;
    const context = await contextOf(given, task);
    if (!context) return;
    await onBehalfOf(context, async () => {
      try {
        const next = await withTask(task, 'pr', (now) => advance(context, { ...now, auto: task.auto }), 0);
        await updateAuto(task, { failures: undefined });
        if (next === 'merged') await finish(context, task);
        else if ('waitsFor' in next) await postpone(task, next.waitsFor, pollDelay(task));
        else await tellAgent(context, task, next, next.keys);
      } catch (error) {
        await setBack(context, task, error);
      }
    });
  },
);

function sincePush({ auto }: AutoTask): number {
  return Date.now() - (auto.pushed_at ?? Date.parse(auto.asked_at));
}

/** News comes soon after a push, and then less and less often. */
function pollDelay(task: AutoTask): number {
  return Math.min(Math.max(sincePush(task) / 4, POLL_MS.least), POLL_MS.most);
}

async function advance(context: Context, given: AutoTask): Promise<Next> {
  const { progress } = context;
  const found = await lookUpPullRequest(given);
  if (found) await recordPullRequest(given, found);
  if (found?.state === 'merged') return 'merged';
  if (found?.state !== 'open') throw new Failure('Its pull request has been closed.');
  if (given.restack_onto) await withMergeLock(given.repository, () => restack(given, progress.note));
  const task = { ...(reloadTask(given) ?? given), auto: given.auto };
  const project = await loadProject(task.repository, progress.warn, destinationOf(task));
  const tip = await takeInCommits(task, found, await requireCleanTip(task));
  if (found.head.commit !== tip || found.base === task.former_base) return push(context, project, task);

  const feedback = await newFeedback(task, found, task.auto.sent);
  if (feedback) return feedback;
  const waitsFor = found.mergeState === 'conflicting' ? undefined : await obstacleTo(task, found);
  if (waitsFor) return { waitsFor };
  if (['conflicting', 'behind'].includes(found.mergeState) && (await catchUp(context, task)))
    return push(context, project, task);

  await updateAuto(task, { step: 'testing', reason: null });
  // A check that fails during the tests, or a new review, is for the next look.
  const object = () => Promise.reject(new Failure('It has news.', { code: 'busy' }));
  const proposed = { pullRequest: found, created: false, pushed: false };
  const after = await mergeOnGitHub(project, task, proposed, progress, async () => {}, object);
  return after.state === 'merged' ? 'merged' : { waitsFor: `#${after.number} is in GitHub's merge queue` };
}

async function push({ progress }: Context, project: Project, task: AutoTask): Promise<Next> {
  await updateAuto(task, { step: 'testing', reason: null });
  const { pullRequest, pushed } = await proposeTask(project, task, {}, progress);
  const tip = await requireCleanTip(task);
  if (!pushed && pullRequest.head.commit !== tip) throw await lacksCommits(task, pullRequest);
  task.auto.pushed_at = Date.now();
  await updateAuto(task, { pushed_at: task.auto.pushed_at });
  return { waitsFor: 'its checks have yet to run' };
}

/** What GitHub or its people have yet to do. */
async function obstacleTo(task: AutoTask, pullRequest: LivePullRequest): Promise<string | undefined> {
  const { number, base, draft, checks, checksUnknown, review, mergeState } = pullRequest;
  if (checks === 'pending') return 'its checks are running';
  if (checks === null) {
    const hasWorkflows = await askGit(task.directory, ['ls-files', '--', '.github/workflows']);
    if (sincePush(task) < START_MS[hasWorkflows ? 'withWorkflows' : 'without'])
      return 'its checks have yet to run';
  }
  if (draft) return `#${number} is a draft`;
  if (review === 'changes_requested' || review === 'review_required') return 'it needs an approval';
  if (checksUnknown && !['ready', 'behind'].includes(mergeState))
    return "its checks have not passed, and gh's token may not read them";
  return mergeState === 'blocked' ? `the rules of ${base} do not let it merge yet` : undefined;
}

/** Rebases it onto what GitHub has. False if that changes nothing. */
async function catchUp({ progress }: Context, task: Task): Promise<boolean> {
  const upstream = await upstreamOf(task);
  if (upstream) await fetchBase(task, upstream);
  return withMergeLock(task.repository, () => rebaseTask(task, progress.note));
}

/** As after `ad pr --merge`, the task stays until it is pruned. */
async function finish(context: Context, task: AutoTask): Promise<void> {
  const commit = await followMerge(task);
  logEvent(task, { type: 'landed', commit: commit ?? null });
  const { repository, branch, name, merged_head, pull_request } = reloadTask(task) ?? task;
  const left =
    merged_head && (await askGit(repository.commonDir, ['rev-list', `${merged_head}..${headsRef(branch)}`]));
  if (left && !(await hasLandedWork(task)))
    await stop(
      task,
      `#${pull_request?.number} was merged without its last commits. To open another: ad pr ${name}`,
    );
  else await updateTask(task, () => ({ auto: undefined }));
  await moveChildren(context, task);
}

async function setBack(context: Context, task: AutoTask, error: unknown): Promise<void> {
  const { failures = 0 } = task.auto;
  if (error instanceof RateLimited) {
    // The limit is the account's.
    const all = loadTasks(() => {}).filter(isLanding);
    for (const each of all.filter(({ auto }) => auto.via === 'pr'))
      await updateAuto(each, { not_before: Math.max(error.retryAt, Date.now() + POLL_MS.least) });
    return postpone(task, reasonOf(error), Math.max(error.retryAt - Date.now(), POLL_MS.least));
  }
  if (error instanceof Failure && error.code === 'merge_blocked')
    return postpone(task, reasonOf(error), POLL_MS.most);
  if (!(error instanceof Failure) || error.code !== 'gh_failed' || failures >= MOST_FAILURES)
    return settle(context, task, error);
  await updateAuto(task, { failures: failures + 1 });
  await postpone(task, reasonOf(error), POLL_MS.least * 2 ** failures);
}
