import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { checkOutClean, LANDING } from '../checks/clean-checkout.ts';
import type { Project } from '../config/load.ts';
import type { Strategy } from '../config/schema.ts';
import { asFailure, Failure } from '../errors.ts';
import { type Commit, commitsBetween, headsRef, isAncestor, resolveCommit, treeOf } from '../git/branches.ts';
import type { Move } from '../git/half-moved.ts';
import { undoHalfMove } from '../git/half-moved.ts';
import { hasLanded, mergeWork } from '../git/landed.ts';
import { askGit, git, tryGit, WITHOUT_HOOKS } from '../git/run.ts';
import { listWorktrees, operationOn } from '../git/worktrees.ts';
import { uninterrupted } from '../host/caller.ts';
import { until } from '../host/processes.ts';
import type { Session } from '../sessions/record.ts';
import type { Warn } from '../store/read.ts';
import { abridge, oneLine } from '../text/plain.ts';
import { busySession } from './busy.ts';
import type { Progress } from './progress.ts';
import type { Task } from './record.ts';
import { requireNothingDropped, requireNothingTakenBack } from './rewritten.ts';
import { offItsBranch, requireCommitted, worktreeStateOf } from './worktree-state.ts';

// What `git merge` does, taken apart so that the tests can run between making the commit and moving the base.

/** A checkout that is left half moved would look like the user's own edits. */
const UNBROKEN = { ...LANDING, detached: true };
const QUIET_MS = 10_000;
const FIXUP = /^(fixup|squash|amend)! /;
const TRAILERS = /\n\n((?:[\w-]+|BREAKING CHANGE): .*(?:\n.+)*)$/;
const REBASE = [
  ...['-c', 'rebase.updateRefs=false', '-c', 'rebase.rebaseMerges=false', '-c', 'rerere.enabled=false'],
  ...[...WITHOUT_HOOKS, 'rebase', '--quiet', '--interactive', '--autosquash', '--empty=drop'],
];
const UNATTENDED = { env: { ...LANDING.env, GIT_SEQUENCE_EDITOR: ':', GIT_EDITOR: ':' } };

/** The base is at `from`, and would move to `to`, which brings commits with these messages. */
export interface MergeResult {
  from: string;
  to: string;
  messages: string[];
}

export async function requireBaseCommit({ repository, base, name }: Task): Promise<string> {
  const commit = await resolveCommit(repository.commonDir, headsRef(base));
  if (commit) return commit;
  throw new Failure(`${base}, the base of ${name}, no longer exists.`, {
    hint: `Make it again: git branch ${base} <commit>`,
  });
}

/** Refuses a task that is not finished, and otherwise returns its last commit. */
export async function requireFinished(task: Task, sessions: Session[]): Promise<string> {
  const { name } = task;
  const busy = busySession(task, sessions);
  if (busy) {
    throw new Failure(
      `The agent of ${name} is busy: ${busy.state}${busy.reason ? `, ${busy.reason}` : ''}.`,
      {
        code: 'busy',
        hint: `Let it finish, or look in with: ad open ${name}`,
      },
    );
  }
  const { present, checkedOut, head, tip } = await worktreeStateOf(task);
  if (present) await requireCommitted(task);
  if (!tip || (present && head !== tip)) throw offItsBranch(task, checkedOut);
  await requireBaseAtRest(task);
  return tip;
}

/** Giving up a rebase or a bisect puts the branch back where it was. Returns the checkout that shows the base. */
async function requireBaseAtRest({ repository, base }: Task): Promise<string | undefined> {
  const worktrees = await listWorktrees(repository);
  const busy = await operationOn(base, worktrees);
  if (!busy)
    return worktrees.find(({ branch, directory }) => branch === base && existsSync(directory))?.directory;
  const { operation, directory } = busy;
  throw new Failure(`A ${operation} of ${base} is under way in ${directory}.`, {
    code: 'base_busy',
    hint: `Finish it, or give it up: git ${operation} ${operation === 'bisect' ? 'reset' : '--abort'}`,
  });
}

/** The commit that the base would move to. Its tree is what a merge gives. Touches neither the base nor the task. */
export async function buildResult(
  project: Project,
  task: Task,
  { tip, strategy }: { tip: string; strategy: Strategy },
  { note, warn }: Progress,
): Promise<MergeResult> {
  const { name, branch, directory, repository, landed } = task;
  // A checkout has the attributes that say how its files are merged.
  const cwd = existsSync(join(directory, '.git')) ? directory : repository.commonDir;
  const from = await requireBaseCommit(task);
  const onto = await startingPoint(task, from, note, warn);
  const [{ tree, conflicts, upstream }] = await Promise.all([
    mergeWork(cwd, onto.commit, tip, { earlier: landed }),
    requireNothingDropped(task, cwd, onto.commit, tip),
  ]);
  if (conflicts.length > 0) throw conflict(task, onto.name, conflicts);
  await requireNothingTakenBack(task, cwd, onto.commit, tip, tree);
  if (tree === (await treeOf(cwd, onto.commit)) && (await hasLanded(cwd, tip, onto.commit, landed))) {
    throw new Failure(`${name} has nothing to land: ${onto.name} has all that ${branch} has.`, {
      code: 'nothing_to_land',
      hint: `Remove it with: ad rm ${name}`,
    });
  }

  const own = await commitsBetween(cwd, upstream, tip);
  const needsRebase =
    own.some(isFixup) || (strategy === 'rebase' && !(await isAncestor(cwd, onto.commit, tip)));
  const rebased = needsRebase ? await rebase(project, { tip, onto: onto.commit, upstream, tree }) : tip;
  const commits = rebased && needsRebase ? await commitsBetween(cwd, onto.commit, rebased) : own;
  const squashes = strategy === 'squash' || !rebased;
  const messages = squashes ? [squashMessage(commits, branch)] : commits.map(({ message }) => message);
  requireNoFixup(task, messages);
  if (squashes && strategy !== 'squash')
    note(
      `Replayed one by one, the commits of ${name} do not give what merging them does, so they land as one.`,
    );
  const work = squashes ? await commit(cwd, tree, [onto.commit], messages.join()) : rebased;
  const to =
    strategy === 'merge' ? await commit(cwd, tree, [onto.commit, work], `Merge branch '${branch}'\n`) : work;
  return { from, to, messages };
}

/** The base, or its upstream as last fetched if that is ahead: on top of less, the work could not be pushed. */
async function startingPoint(
  { repository, base }: Task,
  from: string,
  note: Warn,
  warn: Warn,
): Promise<{ name: string; commit: string }> {
  const cwd = repository.commonDir;
  const commit = await resolveCommit(cwd, `${base}@{upstream}`);
  if (!commit || commit === from || (await isAncestor(cwd, commit, from)))
    return { name: base, commit: from };
  const name = await git(cwd, ['rev-parse', '--abbrev-ref', `${base}@{upstream}`]);
  if (await isAncestor(cwd, from, commit)) {
    note(`${base} is behind ${name}, so the work goes on top of that.`);
    return { name, commit };
  }
  warn(
    `${base} and ${name} have diverged. The work goes on ${base}, which cannot be pushed until you have pulled.`,
  );
  return { name: base, commit: from };
}

const isFixup = ({ subject }: Commit): boolean => FIXUP.test(subject);

/** The first commit says what the task is about, and the body lists the rest. The trailers of all come last. */
function squashMessage(commits: Commit[], branch: string): string {
  const [first = commits[0], ...rest] = commits.filter((each) => !isFixup(each));
  const trailers = commits.flatMap(
    ({ message }) => TRAILERS.exec(message.trim())?.[1]?.split(/\n(?=\S)/) ?? [],
  );
  const paragraphs = [
    first?.message.trim().replace(TRAILERS, '') ?? `Merge branch '${branch}'`,
    rest.map(({ subject }) => `* ${subject}`).join('\n'),
    [...new Set(trailers)].join('\n'),
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

function requireNoFixup({ base, directory }: Task, messages: string[]): void {
  const left = messages.find((message) => FIXUP.test(message));
  if (!left) return;
  throw new Failure(`"${oneLine(left, 72)}" names no commit of the task that it could be folded into.`, {
    code: 'commit_lint',
    fault: 'task',
    hint: `Reword it in ${directory} with: git rebase -i ${base}`,
  });
}

async function commit(cwd: string, tree: string, parents: string[], message: string): Promise<string> {
  const signs = (await askGit(cwd, ['config', '--type=bool', 'commit.gpgSign'])) === 'true';
  const args = [
    'commit-tree',
    ...(signs ? ['-S'] : []),
    ...parents.flatMap((parent) => ['-p', parent]),
    tree,
  ];
  return git(cwd, args, { input: message });
}

/** Nothing unless that ends at `tree`. A rebase drops what merge commits changed, and what only looks applied. */
async function rebase(
  project: Project,
  { tip, onto, upstream, tree }: Record<'tip' | 'onto' | 'upstream' | 'tree', string>,
): Promise<string | undefined> {
  const checkout = await checkOutClean(project, tip);
  const { code } = await tryGit(checkout, [...REBASE, '--onto', onto, upstream], UNATTENDED);
  if (code !== 0) await tryGit(checkout, [...WITHOUT_HOOKS, 'rebase', '--abort'], LANDING);
  const [head, result] = (await git(checkout, ['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
  return code === 0 && result === tree ? head : undefined;
}

function conflict(task: Task, other: string, files: string[]): Failure {
  return new Failure(`${task.name} conflicts with ${other} in:`, {
    code: 'conflict',
    fault: 'task',
    details: abridge(files),
    hint: `Resolve that in its worktree, then try again: git rebase ${other}`,
  });
}

/** Fast-forwards the task's base from one commit to another. False if it is no longer at the first. */
export async function fastForward(task: Task, move: Move): Promise<boolean> {
  const { repository, base, name } = task;
  const { from, to } = move;
  const cwd = repository.commonDir;
  const isAt = async (commit: string) => (await resolveCommit(cwd, headsRef(base))) === commit;
  const checkout = await requireBaseAtRest(task);
  if (!(await isAt(from))) return false;
  // Where the base is checked out its files must move too. These flags make git refuse rather than touch an edit.
  const flags = ['--quiet', '--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore'];
  const { stderr } = checkout
    ? await tryGit(checkout, ['merge', ...flags, to], UNBROKEN)
    : await tryGit(cwd, ['update-ref', '-m', `ad merge ${name}`, headsRef(base), to, from], UNBROKEN);
  // git's exit code also speaks for what came after the move.
  if (await isAncestor(cwd, to, headsRef(base))) return true;
  if (!(await isAt(from))) return false;
  const wasHalfMoved = await putBack(task, move);
  throw new Failure(`${base} could not be moved${checkout ? ` in ${checkout}` : ''}.`, {
    code: 'base_not_moved',
    fault: 'machine',
    details: abridge(stderr.trim().split('\n')),
    hint: wasHalfMoved
      ? `Its files are as they were. See that the disk has room and they can be written, then run again: ad merge ${name}`
      : `Put aside what is in the way there, then run again: ad merge ${name}`,
  });
}

/** Takes back the files that a failed fast-forward wrote. True if there were any. */
export async function putBack(task: Task, move: Move): Promise<boolean> {
  const checkout = await requireBaseAtRest(task);
  if (!checkout || (await resolveCommit(checkout, 'HEAD')) !== move.from) return false;
  try {
    return (await uninterrupted(() => undoHalfMove(checkout, move))) > 0;
  } catch (error) {
    throw new Failure(
      `git could write only some of the new files in ${checkout}, and cannot put the old ones back.`,
      {
        code: 'base_half_moved',
        fault: 'machine',
        details: asFailure(error).details,
        hint: 'See that the disk has room. The next ad command then finishes the merge.',
      },
    );
  }
}

/** Waits for a fast-forward that has outlived the command which began it. */
export async function untilQuiet({ repository, base }: Task): Promise<void> {
  const locks = ['index.lock', `${headsRef(base)}.lock`].map((name) => join(repository.commonDir, name));
  await until(() => !locks.some(existsSync), QUIET_MS);
}
