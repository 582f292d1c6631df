import { withMergeLock } from '../../checks/clean-checkout.ts';
import { timeoutOf } from '../../checks/command.ts';
import type { Project } from '../../config/load.ts';
import { describeError, Failure, messageOf } from '../../errors.ts';
import { isProtected } from '../../gates/protected.ts';
import { judgeTests, verdictOn } from '../../gates/rules/test.ts';
import { enforce } from '../../gates/verdict.ts';
import {
  type Commit,
  commitsBetween,
  headsRef,
  isAncestor,
  resolveCommit,
  treeOf,
} from '../../git/branches.ts';
import {
  fetchTip,
  gitOnRemote,
  type RemoteBranch,
  remoteTip,
  requirePushRemote,
  setUpstream,
} from '../../git/remotes.ts';
import { askGit, git, WITHOUT_HOOKS } from '../../git/run.ts';
import type { LivePullRequest } from '../../github/answers.ts';
import { createPullRequest, retargetPullRequest, viewPullRequest } from '../../github/calls.ts';
import { closing } from '../../github/issues.ts';
import { count } from '../../text/plain.ts';
import { shellLine } from '../../text/shell.ts';
import { lintMessages, testTask } from '../checks.ts';
import { restoreHooks } from '../hooks.ts';
import { requireNothingPrivate } from '../landing/private-files.ts';
import { mayReplace, onceHeld, requireNothingRetracted } from '../landing/published.ts';
import { rebaseTask } from '../landing/rebase.ts';
import { requireNothingDropped, requireNothingWithdrawn } from '../landing/rewritten.ts';
import { fetchBase, startingPoint, upstreamOf } from '../landing/upstream.ts';
import type { StepReport } from '../progress.ts';
import { type Progress, step } from '../progress.ts';
import { reloadTask, type Task } from '../record.ts';
import { requireCleanTip, requireOwnCommits } from './checks.ts';
import { lookUpPullRequest, recordPullRequest } from './known.ts';
import { followMerge } from './merged.ts';

export interface Wording {
  title?: string;
  body?: string;
  draft?: boolean;
}

export interface Proposed {
  pullRequest: LivePullRequest;
  created: boolean;
  pushed: boolean;
}

/** Lints, tests and pushes whatever the task's pull request lacks, and opens one if none is open. */
export async function proposeTask(
  project: Project,
  task: Task,
  wording: Wording,
  progress: Progress,
): Promise<Proposed> {
  const { directory, branch, base, repository } = task;
  const remote = task.fork?.remote ?? (await requirePushRemote(repository.commonDir, branch));
  const lookUp = step('Look for a pull request', () => lookUpPullRequest(task));
  await progress.steps([lookUp]);
  const found = lookUp.result;
  if (found) await recordPullRequest(task, found);
  const open = found?.state === 'open' ? found : undefined;
  if (open && (wording.title || wording.body || wording.draft))
    progress.note(
      `The pull request exists, and keeps its wording. To change that: gh pr edit ${open.number}`,
    );
  // It has left its parent, which GitHub may not know.
  if (open && open.base === task.former_base) {
    await progress.steps([
      step(`Point #${open.number} at ${base}`, () => retargetPullRequest(directory, open.url, base)),
    ]);
    open.base = base;
  }
  const isMerged = found?.state === 'merged';
  if (isMerged) await followMerge(task).catch((error) => progress.warn(messageOf(error)));
  if (found && found.state !== 'closed' && (await holdsBranch(found, task))) {
    if (open && open.head.commit !== (await resolveCommit(repository.commonDir, headsRef(branch))))
      progress.warn(describeError(await lacksCommits(task, open)));
    return { pullRequest: found, created: false, pushed: false };
  }
  // On the old commits, GitHub's merge would miss whatever the new ones take back.
  if (isMerged && !task.fork) {
    const rebase = () => rebaseTask(reloadTask(task) ?? task, progress.note);
    await progress.steps([
      step(
        `Leave out what #${found.number} has merged`,
        async ({ skip }) => (await withMergeLock(repository, rebase)) || skip('It has none of that.'),
      ),
    ]);
  }

  await restoreHooks(project, progress.note);
  const tip = await requireCleanTip(task);
  const commits = await requireOwnCommits(task, remote, tip);
  // What was taken off the base may be a secret, and a push would publish it again.
  const upstream = await upstreamOf(task);
  const fetched = upstream && (await fetchBase(task, upstream).catch(() => undefined));
  if (fetched) await requireNothingWithdrawn(task, fetched);
  const start = await startingPoint(task).catch(() => undefined);
  if (start) await requireNothingDropped(reloadTask(task) ?? task, directory, start.commit, tip);
  if (start) await requireNothingPrivate(project, task, start.commit, tip);
  const ofBase =
    fetched?.commit && (await commitsBetween(directory, fetched.commit, tip)).length - commits.length;
  if (ofBase && ofBase > 0)
    progress.warn(
      `The pull request also has ${count(ofBase, 'commit')} of ${base} that you have not pushed.`,
    );
  const messages = commits.map(({ message }) => message);
  const head = task.fork ?? { remote, branch };
  const usual = wordingOf(commits);
  const proposal = {
    base,
    head,
    title: wording.title ?? usual.title,
    body: closing(wording.body ?? usual.body, task.issue),
  };
  const create = step(`Open a pull request against ${base}`, () =>
    createPullRequest(directory, { ...proposal, draft: wording.draft }),
  );
  await progress.steps([
    step('Lint the commits', (report) => lintMessages(project, task, messages, report)),
    step(`Test ${branch}`, (report) => requirePass(project, task, tip, report)),
    step(`Push to ${remote}`, () => pushTip(project, reloadTask(task) ?? task, head, tip)),
    ...(open ? [] : [create]),
  ]);
  const pullRequest = await viewPullRequest(directory, open?.url ?? create.result);
  await recordPullRequest(task, pullRequest);
  return { pullRequest, created: !open, pushed: true };
}

/** A push lands nothing, so a pass in the task's own worktree will do. */
async function requirePass(
  project: Project,
  task: Task,
  tip: string,
  { skip, output }: StepReport,
): Promise<void> {
  if (project.settings.gates?.test === false) return skip('The test gate is off.');
  const tree = await treeOf(task.directory, tip);
  let hasRun = false;
  const otherwise = async (command: string, own: Project) => {
    hasRun = true;
    return verdictOn(await testTask(own, task, { command, tree, show: output }));
  };
  const verdict = await judgeTests(project, { tree, worktree: task.directory, otherwise });
  enforce(verdict, skip);
  if (!verdict && !hasRun) skip('It has passed already.');
}

async function holdsBranch({ head }: LivePullRequest, { repository, branch }: Task): Promise<boolean> {
  const tip = await resolveCommit(repository.commonDir, headsRef(branch));
  return !tip || isAncestor(repository.commonDir, tip, head.commit);
}

/** The first commit says what the task is about, and the body lists the rest. */
function wordingOf([first, ...rest]: Commit[]): { title: string; body: string } {
  const explanation = first?.message
    .split(/\n\s*\n/)
    .slice(1)
    .join('\n\n')
    .trim();
  const later = rest.map(({ subject }) => `- ${subject}`).join('\n');
  return { title: first?.subject ?? '', body: [explanation, later].filter(Boolean).join('\n\n') };
}

/** Pushes exactly `tip`. It replaces only commits that the task's branch once had, as after a rebase. */
async function pushTip(project: Project, task: Task, target: RemoteBranch, tip: string): Promise<void> {
  const { directory } = task;
  const ref = headsRef(target.branch);
  const theirs = await remoteTip(directory, target.remote, ref);
  const rewrites = theirs !== undefined && !(await isAncestor(directory, theirs, tip));
  if (rewrites && ((await isProtected(project, task.branch)) || !(await mayReplace(task, theirs, tip)))) {
    throw new Failure(`${target.branch} on ${target.remote} has commits that ${task.name} lacks.`, {
      hint: `Take them in, in ${directory}: ${shellLine(['git', 'pull', '--rebase', target.remote, target.branch])}`,
    });
  }
  if (theirs) await requireNothingRetracted(task, target, theirs, tip);
  const lease = rewrites ? [`--force-with-lease=${ref}:${theirs}`] : [];
  await gitOnRemote(
    directory,
    'push',
    target.remote,
    ['--quiet', ...lease],
    [`${tip}:${ref}`],
    timeoutOf(project),
  );
  if (!(await askGit(directory, ['config', `branch.${task.branch}.merge`])))
    await setUpstream(directory, task.branch, target);
}

/** Fast-forwards a clean task to what others have added, such as a reviewer's suggestion. Returns its tip. A fork's code waits for the user. */
export async function takeInCommits(task: Task, { head }: LivePullRequest, tip: string): Promise<string> {
  const { directory, branch, fork } = task;
  if (fork || head.commit === tip || (await onceHeld(task, head.commit))) return tip;
  const theirs = await fetchTip(directory, await requirePushRemote(directory, branch), headsRef(branch));
  if (!theirs || !(await isAncestor(directory, tip, theirs))) return tip;
  await git(directory, [...WITHOUT_HOOKS, 'merge', '--quiet', '--ff-only', '--no-overwrite-ignore', theirs]);
  return theirs;
}

/** They may be somebody else's, or ones that the user has dropped. */
export async function lacksCommits(task: Task, { number, head }: LivePullRequest): Promise<Failure> {
  const { name, directory } = task;
  const drop = (await mayReplace(task, head.commit, headsRef(task.branch)))
    ? '\nOr take them off it: git push --force-with-lease'
    : '';
  return new Failure(`#${number} has commits that ${name} lacks.`, {
    hint: `Take them in, in ${directory}: git pull${drop}`,
  });
}
