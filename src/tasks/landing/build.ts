import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { checkOutClean, LANDING } from '../../checks/clean-checkout.ts';
import { DEFAULTS, type Strategy } from '../../config/defaults.ts';
import type { Project } from '../../config/load.ts';
import { Failure } from '../../errors.ts';
import { type Commit, commitsBetween, isAncestor, treeOf } from '../../git/branches.ts';
import { hasLanded, mergeWork } from '../../git/landed.ts';
import { askGit, git, tryGit, WITHOUT_HOOKS } from '../../git/run.ts';
import type { Session } from '../../sessions/record.ts';
import type { Warn } from '../../store/read.ts';
import { abridge, oneLine } from '../../text/plain.ts';
import { requireIdle } from '../busy.ts';
import { finishedTip } from '../hosts/branch.ts';
import type { MergeOptions, Task } from '../record.ts';
import { isRemote, loadTasks, reloadTask } from '../record.ts';
import { offItsBranch, requireCommitted, worktreeStateOf } from '../worktree-state.ts';
import { requireBaseAtRest } from './fast-forward.ts';
import { requireNoLocalPaths } from './local-paths.ts';
import { requireNothingPrivate } from './private-files.ts';
import { requireNoneOfReturnedParent, requireNothingDropped, requireNothingTakenBack } from './rewritten.ts';
import { parentOf } from './stacks.ts';
import type { Onto } from './upstream.ts';

// The first half of `git merge`, so that the tests can run between making the commit and moving the base.

const FIXUP = /^(fixup|squash|amend)! /;
const TRAILERS = /\n\n((?:[\w-]+|BREAKING CHANGE): .*(?:\n.+)*)$/;
const REBASE = [
  ...['-c', 'rebase.updateRefs=false', '-c', 'rebase.rebaseMerges=false', '-c', 'rerere.enabled=false'],
  ...[...WITHOUT_HOOKS, 'rebase', '--quiet', '--interactive', '--empty=drop'],
];
const UNATTENDED = { env: { ...LANDING.env, GIT_SEQUENCE_EDITOR: ':', GIT_EDITOR: ':' } };

/** The base would move to `commit`, which brings commits with these messages. */
export interface MergeResult {
  commit: string;
  messages: string[];
}

/** Refuses a task that is not finished, and otherwise returns its last commit. */
export async function requireFinished(task: Task, sessions: Session[]): Promise<string> {
  if (isRemote(task)) return requireBaseAtRest(task).then(() => finishedTip(task));
  requireIdle(task, sessions);
  const { present, checkedOut, head, tip } = await worktreeStateOf(task);
  if (present) await requireCommitted(task);
  if (!tip || (present && head !== tip)) throw await offItsBranch(task, checkedOut);
  await requireBaseAtRest(task);
  return tip;
}

export function strategyOf({ settings }: Project, { strategy }: MergeOptions): Strategy {
  return strategy ?? settings.merge?.strategy ?? DEFAULTS['merge.strategy'];
}

/** A checkout has the attributes that say how its files are merged. */
export function placeToMerge({ directory, repository }: Task): string {
  return existsSync(join(directory, '.git')) ? directory : repository.commonDir;
}

/** What merging a task's work would give. The commits that `upstream` lacks are those that have not landed. */
export async function requireMerge(
  task: Task,
  onto: Onto,
  tip: string,
): Promise<{ tree: string; upstream: string }> {
  const cwd = placeToMerge(task);
  const [{ tree, conflicts, upstream }] = await Promise.all([
    mergeWork(cwd, onto.commit, tip, { earlier: task.landed }),
    requireNothingDropped(task, cwd, onto.commit, tip),
  ]);
  if (conflicts.length > 0) throw conflict(task, onto.name, conflicts);
  await requireNothingTakenBack(task, cwd, onto.commit, tip, tree);
  return { tree, upstream };
}

/** The commit that the base would move to. Its tree is what a merge gives. Touches neither the base nor the task. */
export async function buildResult(
  project: Project,
  task: Task,
  { tip, onto, ...options }: MergeOptions & { tip: string; onto: Onto },
  note: Warn,
): Promise<MergeResult> {
  const { name, branch, landed } = task;
  const [cwd, strategy] = [placeToMerge(task), strategyOf(project, options)];
  const [{ tree, upstream }] = await Promise.all([
    requireMerge(task, onto, tip),
    requireNothingPrivate(project, task, onto.commit, tip),
    requireNoneOfReturnedParent(task, cwd, onto.commit, tip),
  ]);
  const [baseTree] = await Promise.all([
    treeOf(cwd, onto.commit),
    requireNoLocalPaths(task, onto.commit, tree),
  ]);
  if (tree === baseTree && (await hasLanded(cwd, tip, onto.commit, landed))) {
    throw new Failure(`${name} has nothing to land: ${onto.name} has all that ${branch} has.`, {
      code: 'nothing_to_land',
      hint: `Remove it with: ad rm ${name}`,
    });
  }

  if (strategy === 'squash' && options.message)
    return {
      commit: await commitTree(cwd, tree, [onto.commit], `${options.message}\n`),
      messages: [options.message],
    };

  const [own, isOnTop] = await Promise.all([
    commitsBetween(cwd, upstream, tip),
    isAncestor(cwd, onto.commit, tip),
  ]);
  const needsRebase = own.some(isFixup) || (strategy === 'rebase' && !isOnTop);
  const rebased = needsRebase
    ? await replay(project, { tip, onto: onto.commit, upstream, tree }, '--autosquash')
    : tip;
  const commits = rebased && needsRebase ? await commitsBetween(cwd, onto.commit, rebased) : own;
  const squashes = strategy === 'squash' || !rebased;
  // After `git pull --rebase` on the base, a task also has the old copies of what others have landed.
  const fresh =
    squashes && commits === own && own.length > 1
      ? await commitsBetween(cwd, upstream, tip, { withCopies: false })
      : [];
  const messages = squashes
    ? [squashMessage(fresh.length > 0 ? fresh : commits, branch)]
    : commits.map(({ message }) => message);
  requireNoFixup(task, messages);
  if (squashes && strategy !== 'squash')
    note(
      `Replayed one by one, the commits of ${name} do not give what merging them does, so they land as one.`,
    );
  const work = squashes ? await commitTree(cwd, tree, [onto.commit], messages.join()) : rebased;
  const commit =
    strategy === 'merge'
      ? await commitTree(cwd, tree, [onto.commit, work], `Merge branch '${branch}'\n`)
      : work;
  return { commit, messages };
}

const isFixup = ({ subject }: Commit): boolean => FIXUP.test(subject);

/** The first commit says what the task is about, and the body lists the rest. The trailers of all come last. */
export function squashMessage(commits: Commit[], branch: string): string {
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

export async function commitTree(
  cwd: string,
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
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
export async function replay(
  project: Project,
  { tip, onto, upstream, tree }: Record<'tip' | 'onto' | 'upstream' | 'tree', string>,
  fixups: '--autosquash' | '--no-autosquash',
): Promise<string | undefined> {
  const checkout = await checkOutClean(project, tip);
  const { code } = await tryGit(checkout, [...REBASE, fixups, '--onto', onto, upstream], UNATTENDED);
  if (code !== 0) await tryGit(checkout, [...WITHOUT_HOOKS, 'rebase', '--abort'], LANDING);
  const [head, result] = (await git(checkout, ['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
  return code === 0 && result === tree ? head : undefined;
}

export function conflict(task: Task, other: string, files: string[], rebase = other): Failure {
  return new Failure(`${task.name} conflicts with ${other} in:`, {
    code: 'conflict',
    fault: 'task',
    details: abridge(files),
    hint: `Resolve that in its worktree, then try again: git rebase ${rebase}`,
  });
}

/** Refuses a task that has lost to a rival, and one whose parent cannot take its commits now. */
export function requireItsTurn(given: Task, sessions: Session[]): void {
  const task = reloadTask(given) ?? given;
  if (task.beaten_by)
    throw new Failure(`${task.name} and ${task.beaten_by} are rivals, and that one has landed.`, {
      hint: `To remove it: ad rm --force ${task.name}\nBrought back with ad undo, it can land too.`,
    });
  const parent = parentOf(
    task,
    loadTasks(() => {}),
  );
  if (parent?.host)
    throw new Failure(`${task.name} lands on ${parent.name}, which is on ${parent.host}.`, {
      hint: `Land that first, or bring it here: ad move ${parent.name} local`,
    });
  if (parent) requireIdle(parent, sessions);
}
