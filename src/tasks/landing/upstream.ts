import { LANDING } from '../../checks/clean-checkout.ts';
import { timeoutOf } from '../../checks/command.ts';
import type { Project } from '../../config/load.ts';
import { loadProject } from '../../config/load.ts';
import { Failure } from '../../errors.ts';
import { headsRef, isAncestor, resolveCommit } from '../../git/branches.ts';
import {
  fetchTip,
  gitOnRemote,
  type RemoteBranch,
  remoteTip,
  remoteUrls,
  requirePushRemote,
} from '../../git/remotes.ts';
import { askGit, git } from '../../git/run.ts';
import { caller, onBehalfOf } from '../../host/caller.ts';
import type { Warn } from '../../store/read.ts';
import type { Progress } from '../progress.ts';
import { loadTasks, type Task } from '../record.ts';
import { requireNothingWithdrawn } from './rewritten.ts';
import { parentOf } from './stacks.ts';

/** A branch on which tasks land. */
export type Base = Pick<Task, 'repository' | 'base'>;

/** A commit, and what to call it in a message. */
export interface Onto {
  name: string;
  commit: string;
}

/** What work goes on top of. */
export interface StartingPoint extends Onto {
  /** Where the base itself is. */
  from: string;
  /** The base's upstream, if each has commits that the other lacks. */
  divergedFrom?: string;
}

/** A remote's branch, and where it was just now; nowhere if the remote lacks it. */
export interface Fetched extends RemoteBranch {
  commit: string | undefined;
}

export async function requireBaseCommit({ repository, base }: Base): Promise<string> {
  const commit = await resolveCommit(repository.commonDir, headsRef(base));
  if (commit) return commit;
  throw new Failure(`The base, ${base}, no longer exists.`, {
    hint: `Make it again: git branch ${base} <commit>`,
  });
}

/** The base, or its upstream as last fetched if that is ahead: on top of less, the work could not be pushed. */
export async function startingPoint(target: Base, fetched?: Fetched): Promise<StartingPoint> {
  const { repository, base } = target;
  const cwd = repository.commonDir;
  const [from, commit] = await Promise.all([
    requireBaseCommit(target),
    fetched ? fetched.commit : resolveCommit(cwd, `${base}@{upstream}`),
  ]);
  const own = { from, name: base, commit: from };
  if (!commit || (await isAncestor(cwd, commit, from))) return own;
  const name = fetched
    ? `${fetched.remote}/${fetched.branch}`
    : await git(cwd, ['rev-parse', '--abbrev-ref', `${base}@{upstream}`]);
  return (await isAncestor(cwd, from, commit)) ? { from, name, commit } : { ...own, divergedFrom: name };
}

/** The same for a merge, which says what it has found. One that is to be pushed cannot go on a diverged base. */
export async function startOfMerge(
  target: Base,
  fetched: Fetched | undefined,
  { note, warn }: Progress,
): Promise<StartingPoint> {
  const { base } = target;
  if (fetched) await requireNothingWithdrawn(target, fetched);
  const start = await startingPoint(target, fetched);
  const { name, divergedFrom } = start;
  if (divergedFrom && fetched) throw diverged(base, divergedFrom);
  if (fetched && !fetched.commit)
    warn(`${fetched.remote} has no branch ${fetched.branch}, so the push makes it.`);
  if (name !== base) note(`${base} is behind ${name}, so the work goes on top of that.`);
  if (divergedFrom)
    warn(
      `${base} and ${divergedFrom} have diverged. The work goes on ${base}, which cannot be pushed until you have pulled.`,
    );
  return start;
}

export function diverged(base: string, upstream: string): Failure {
  return new Failure(`${base} and ${upstream} have diverged.`, {
    code: 'diverged',
    hint: `Join them where ${base} is checked out, then try again: git rebase ${upstream}`,
  });
}

/** The remote's branch that a base follows. */
export async function upstreamOf({ repository, base }: Base): Promise<RemoteBranch | undefined> {
  const format = '--format=%(upstream:remotename) %(upstream:remoteref)';
  const found = await git(repository.commonDir, ['for-each-ref', format, headsRef(base)]);
  const [, remote, branch] = /^(\S+) refs\/heads\/(.+)/.exec(found) ?? [];
  return remote && branch && remote !== '.' ? { remote, branch } : undefined;
}

/** Where `git push` would send the base, if this merge is to be pushed. */
export async function pushTarget(
  { settings }: Project,
  task: Task,
  asked: boolean | undefined,
): Promise<RemoteBranch | undefined> {
  const { repository, base } = task;
  const cwd = repository.commonDir;
  // Work that lands on a parent goes out with the parent.
  if (
    !(asked ?? settings.merge?.push) ||
    parentOf(
      task,
      loadTasks(() => {}),
    )
  )
    return undefined;
  // The user's own settings also cover repositories that have no remote.
  if (!asked && (await remoteUrls(cwd)).size === 0) return undefined;
  const [remote, upstream] = await Promise.all([requirePushRemote(cwd, base), upstreamOf(task)]);
  const mapped = await git(cwd, ['for-each-ref', '--format=%(push:remoteref)', headsRef(base)]);
  if (mapped && mapped !== headsRef(base))
    throw new Failure(`Your git settings push ${base} to ${mapped}, which ad does not do.`, {
      hint: 'Land it with --no-push, and then run: git push',
    });
  if (upstream?.remote !== remote || upstream.branch === base) return { remote, branch: base };
  if (/^(upstream|tracking)$/.test((await askGit(cwd, ['config', 'push.default'])) ?? '')) return upstream;
  throw new Failure(`${base} follows ${remote}/${upstream.branch}, so it is not clear where to push it.`, {
    hint: `To push it there: git config push.default upstream\nTo push it as ${base}: git branch --unset-upstream ${base}`,
  });
}

export async function fetchBase({ repository }: Base, { remote, branch }: RemoteBranch): Promise<Fetched> {
  // A remote's path may be relative to the primary checkout.
  return { remote, branch, commit: await fetchTip(repository.root, remote, headsRef(branch)) };
}

/** Never forces. False if somebody else has pushed since the fetch. */
export async function pushBase(target: Base, fetched: Fetched, commit: string, warn: Warn): Promise<boolean> {
  const { root, commonDir } = target.repository;
  const refs = [`${commit}:${headsRef(fetched.branch)}`];
  const landing = { ...caller(), env: { ...caller().env, ...LANDING.env } };
  // git would take a remote that has been forced back for one that is behind, and bring back what was taken off it.
  if ((await remoteTip(root, fetched.remote, headsRef(fetched.branch))) !== fetched.commit) return false;
  // The hook may well run the tests.
  const seconds = timeoutOf(await loadProject(target.repository, () => {}, target.base));
  try {
    // The user's pre-push hook expects a checkout.
    await onBehalfOf(landing, () => gitOnRemote(root, 'push', fetched.remote, ['--quiet'], refs, seconds));
    return true;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const now = (await fetchBase(target, fetched).catch(() => fetched)).commit;
    if (now === fetched.commit) throw error;
    // The connection may have broken after the remote had taken it, or a second push URL may have refused.
    const isTaken = now !== undefined && (await isAncestor(commonDir, commit, now));
    if (isTaken) warn([`${fetched.remote} has the work, though git failed:`, ...error.details].join('\n'));
    return isTaken;
  }
}
