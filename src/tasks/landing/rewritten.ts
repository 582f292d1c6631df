import { Failure } from '../../errors.ts';
import {
  commitsBetween,
  commitsReplaced,
  forkPoint,
  headsRef,
  isAncestor,
  resolveCommit,
} from '../../git/branches.ts';
import { commitTakenBack, hasLanded, repeatsReverted, rewritesLanding } from '../../git/landed.ts';
import { askGit, git } from '../../git/run.ts';
import { abridge } from '../../text/plain.ts';
import { fetchBranch } from '../hosts/branch.ts';
import { isRemote, loadTasks, type Task } from '../record.ts';
import { lastCommitOfParent } from './children.ts';
import { returnedParentsOf } from './stacks.ts';
import type { Base, Fetched } from './upstream.ts';

// Where history was rewritten or copied, a merge may give what nobody meant.

/** A task that began on commits which the base has lost since would bring them back. Only the user knows if it should. */
export async function requireNothingDropped(
  task: Task,
  cwd: string,
  onto: string,
  tip: string,
): Promise<void> {
  const { name, base, directory, landed } = task;
  const [shared, ...forks] = await Promise.all([
    task.stacked_at && lastCommitOfParent(task, tip),
    ...[headsRef(base), `${base}@{upstream}`].map((ref) => forkPoint(cwd, ref, tip)),
  ]);
  // No diff shows these. It was away when their task went, and its base has never had them.
  if (shared && !forks.includes(shared) && !(await hasLanded(cwd, shared, onto)))
    throw builtOnDropped(task, shared, await describeCommits(cwd, onto, shared));
  for (const fork of new Set(forks)) {
    if (!fork || (landed && (await isAncestor(cwd, fork, landed.tip))) || (await hasLanded(cwd, fork, onto)))
      continue;
    // The upstream may only have diverged, and still have them.
    if (fork !== forks[0] && (await isAncestor(cwd, fork, `${base}@{upstream}`))) continue;
    if (await isAncestor(cwd, fork, headsRef(base)))
      throw new Failure(`${name} is built on commits of ${base} that the remote lacks:`, {
        code: 'base_rewritten',
        details: await describeCommits(cwd, onto, fork),
        hint: `If nobody has taken them off it, push ${base}.\nTo leave them out, run in ${directory}: git rebase --onto ${onto.slice(0, 12)} ${fork.slice(0, 12)}`,
      });
    throw new Failure(`${name} would bring back commits that have been taken off ${base}:`, {
      code: 'base_rewritten',
      details: await describeCommits(cwd, onto, fork),
      hint: `To leave them out, run in ${directory}: git rebase --onto ${base} ${fork.slice(0, 12)}\nTo land them too: git rebase --force-rebase ${base}`,
    });
  }
}

/**
 * A child leaves its parent's commits behind when it is moved. One that the parent has since dropped may be unwanted,
 * or have been left to the child, which then has the only copy.
 */
export async function requireNothingOrphaned(
  task: Task,
  cwd: string,
  onto: string,
  shared: string,
): Promise<void> {
  const parent = await resolveCommit(cwd, headsRef(task.base));
  const dropped = parent
    ? (await commitsReplaced(cwd, shared, parent)).filter(({ hasSuccessor }) => !hasSuccessor)
    : [];
  if (
    !parent ||
    dropped.length === 0 ||
    (await hasLanded(cwd, shared, parent)) ||
    (await hasLanded(cwd, shared, onto))
  )
    return;
  throw builtOnDropped(
    task,
    shared,
    abridge(dropped.map(({ hash, subject }) => `${hash.slice(0, 7)} ${subject}`)),
  );
}

function builtOnDropped({ name, base, directory }: Task, shared: string, commits: string[]): Failure {
  return new Failure(`${name} has commits that its parent once had, and that ${base} does not have:`, {
    code: 'base_rewritten',
    details: commits,
    hint: `To leave them out, run in ${directory}: git rebase --onto ${base} ${shared.slice(0, 12)}\nTo keep them as its own: git rebase --force-rebase ${base}`,
  });
}

type Identified = { hash: string; identity: string };

/** Oldest first. A copy of a commit is known by its author, its date and its subject. */
async function identitiesOf(cwd: string, ...revisions: string[]): Promise<Identified[]> {
  const flags = ['--no-merges', '--no-show-signature', '--reverse', '--topo-order', '--ignore-missing'];
  const lines = await git(cwd, ['log', ...flags, '--format=%H %ae %at %s', '--stdin', '--'], {
    input: `${revisions.join('\n')}\n`,
  });
  return lines
    .split('\n')
    .filter(Boolean)
    .map((line) => ({ hash: line.slice(0, line.indexOf(' ')), identity: line.slice(line.indexOf(' ')) }));
}

const isAmong = (commits: Identified[]) => (commit: Identified) =>
  commits.some(({ identity }) => identity === commit.identity);

/** The commits of a removed parent became its child's. Once the parent is back, they are for that one to land. */
export async function requireNoneOfReturnedParent(
  task: Task,
  cwd: string,
  onto: string,
  tip: string,
): Promise<void> {
  const { name, base, directory, former_parents } = task;
  if (!former_parents) return;
  const tasks = loadTasks(() => {});
  for (const parent of returnedParentsOf(task, tasks)) {
    const theirs = await identitiesOf(cwd, headsRef(parent.branch), `^${onto}`);
    const last = (await identitiesOf(cwd, tip, `^${onto}`)).findLast(isAmong(theirs));
    if (!last || (await hasLanded(cwd, last.hash, onto))) continue;
    throw new Failure(`${name} has commits of ${parent.name}, which is back and has not landed:`, {
      code: 'base_rewritten',
      details: await describeCommits(cwd, onto, last.hash),
      hint: `Land ${parent.name} first.\nTo leave them out, run in ${directory}: git rebase --onto ${base} ${last.hash.slice(0, 12)}`,
    });
  }
}

/**
 * A child that was rebased by hand has copies of its parent's commits, which pass for its own. So what the parent has
 * since dropped or amended would land with it.
 */
export async function requireNoStaleCopies(
  { name, base, directory, stacked_at }: Task,
  cwd: string,
  { onto, shared, tip }: Record<'onto' | 'shared' | 'tip', string>,
): Promise<void> {
  const parent = await resolveCommit(cwd, headsRef(base));
  if (!parent) return;
  const earlier =
    (await askGit(cwd, ['rev-list', '--walk-reflogs', headsRef(base), '--']))?.split('\n') ?? [];
  const [above, own, ofParent, inParent] = await Promise.all([
    identitiesOf(cwd, tip, `^${shared}`),
    identitiesOf(cwd, tip, `^${shared}`, `^${onto}`),
    identitiesOf(cwd, parent, ...earlier.filter(Boolean), stacked_at ?? parent, `^${tip}`),
    identitiesOf(cwd, parent, `^${tip}`),
  ]);
  const copies = own.filter(isAmong(ofParent));
  const [first, last] = [copies[0], copies.at(-1)];
  if (!first || !last || (await hasLanded(cwd, last.hash, onto))) return;
  // Put straight on the parent, they are what the user has chosen to keep.
  if (above[0]?.hash === first.hash && (shared === parent || !isAmong(inParent)(first))) return;
  throw new Failure(
    `${name} has its own copies of commits of ${base}, and they differ from what that has now:`,
    {
      code: 'base_rewritten',
      details: await describeCommits(cwd, `${first.hash}^`, last.hash),
      hint: `To leave them out, run in ${directory}: git rebase --onto ${base} ${last.hash.slice(0, 12)}\nTo keep them as its own: git rebase --onto ${base} ${first.hash.slice(0, 12)}~`,
    },
  );
}

/** A base may still have what somebody has forced off the remote. Its next push would bring that back. */
export async function requireNothingWithdrawn(
  { repository, base }: Base,
  { remote, branch, commit }: Fetched,
): Promise<void> {
  const [cwd, name] = [repository.commonDir, `${remote}/${branch}`];
  const fork = commit && (await forkPoint(cwd, `refs/remotes/${name}`, headsRef(base)));
  if (!fork || (await hasLanded(cwd, fork, commit))) return;
  throw new Failure(`${base} has commits that have been taken off ${name}:`, {
    code: 'base_rewritten',
    details: await describeCommits(cwd, commit, fork),
    hint: `To leave them out: git rebase --onto ${name} ${fork.slice(0, 12)} ${base}\nTo publish them again, push ${base} yourself.`,
  });
}

export async function describeCommits(cwd: string, from: string, to: string): Promise<string[]> {
  return abridge(
    (await commitsBetween(cwd, from, to)).map(({ hash, subject }) => `${hash.slice(0, 7)} ${subject}`),
  );
}

/**
 * `merged` is the tree that a merge gives, which keeps what the task has taken back of changes that the base has.
 * The base may have those from this task, which now withdraws them, or from somebody who wants them.
 */
export async function requireNothingTakenBack(
  task: Task,
  cwd: string,
  onto: string,
  tip: string,
  merged: string,
): Promise<void> {
  const { name, base, directory, landed } = task;
  if (landed && (await repeatsReverted(cwd, onto, tip, landed))) {
    const commit = onto.slice(0, 12);
    throw new Failure(`${name} has landed before, and that has been reverted on ${base}.`, {
      code: 'taken_back',
      hint: `To leave it out, run in ${directory}: git rebase --onto ${commit} ${landed.tip.slice(0, 12)}\nTo land it again: git rebase --reapply-cherry-picks ${commit}`,
    });
  }
  if (landed && (await rewritesLanding(cwd, onto, tip, merged, landed))) {
    throw new Failure(
      `The commits of ${name} were rewritten after they landed, and ${base} has the old ones.`,
      {
        code: 'landed_rewritten',
        hint: `To land the difference, run in ${directory}: git reset --soft ${landed.tip.slice(0, 12)} && git commit\nTo leave the old ones as they are: git rebase ${base}`,
      },
    );
  }
  const held = await commitTakenBack(cwd, onto, tip, merged, landed);
  if (!held) return;
  const [commit, since] = [onto.slice(0, 12), held.slice(0, 12)];
  throw new Failure(
    `${base} has the changes of ${name} up to ${since}, and later commits of ${name} take some back.`,
    {
      code: 'taken_back',
      hint: `To take them off ${base} too, run in ${directory}: git rebase --onto ${commit} ${since}\nTo leave them on ${base}: git merge ${commit}`,
    },
  );
}

/** Whether commits were reset or amended away since the task was at `tip`. New ones on top can land later. */
export async function hasBeenRewritten(task: Task, tip: string): Promise<boolean> {
  const { repository, branch } = task;
  if (isRemote(task)) await fetchBranch(task);
  const now = await resolveCommit(repository.commonDir, headsRef(branch));
  return now !== undefined && !(await isAncestor(repository.commonDir, tip, now));
}
