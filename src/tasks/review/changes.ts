import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../errors.ts';
import { headsRef, resolveCommit } from '../../git/branches.ts';
import { entries, git } from '../../git/run.ts';
import { withScratch, workingTree } from '../../git/snapshot.ts';
import { ignoredAmong, readStatus } from '../../git/status.ts';
import { carry, diffTrees, NO_FILE, type Workbench, withFilesOf } from '../../git/trees.ts';
import { count } from '../../text/plain.ts';
import {
  isAmong,
  OWN_REPOSITORY,
  type Skipped,
  skippedIn,
  sortOut,
  statsOf,
  treeOfSnapshot,
} from '../checkpoints/snapshot.ts';
import {
  type Checkpoint,
  endOf,
  requireSnapshot,
  startOf,
  type Timeline,
  turnsIn,
} from '../checkpoints/timeline.ts';
import { forkOf } from '../fork.ts';
import type { Task } from '../record.ts';

/** A task's files at some time, and the commit after which its own work began. */
export interface Version {
  tree: string;
  fork: string;
}

/** Two trees to compare, and the files that are left out of that. */
export interface Range {
  from: string;
  to: string;
  skipped: Skipped[];
}

const hasWorktree = ({ directory }: Task): boolean => existsSync(join(directory, '.git'));

export function withWorkbench<T>(task: Task, work: (bench: Workbench) => Promise<T>): Promise<T> {
  const cwd = hasWorktree(task) ? task.directory : task.repository.commonDir;
  return withScratch(task.repository, (scratch) => work({ cwd, scratch }));
}

/** With uncommitted work. Unless `whole`, it leaves out the files that a checkpoint would. */
export async function versionNow(
  bench: Workbench,
  task: Task,
  { whole = false } = {},
): Promise<Version & { skipped: Skipped[] }> {
  const { scratch } = bench;
  const { repository, directory, name, branch } = task;
  const status = hasWorktree(task) ? await readStatus(directory) : undefined;
  const head = status?.head ?? (await resolveCommit(repository.commonDir, headsRef(branch)));
  if (!head || !/^\w+$/.test(head))
    throw new Failure(`${branch}, the branch of ${name}, is gone.`, { hint: `Run: ad rm ${name}` });
  const { found = [], skipped = [] } = status ? sortOut(directory, status) : {};
  // The files in a submodule are left out, but not which commit it is at.
  const submodules = skipped.filter(({ reason }) => reason === OWN_REPOSITORY);
  const wanted = whole ? undefined : new Set([...found, ...submodules].map(({ path }) => path));
  const unstaged = status?.unstaged.filter((path) => wanted?.has(path) ?? true) ?? [];
  const [fork, tree] = await Promise.all([
    forkOf(task, head),
    status?.lines.length ? workingTree(directory, { scratch, unstaged }) : head,
  ]);
  const undone = await undoneInFiles(bench, { fork, tree }, head);
  return { fork, tree, skipped: [...(whole ? submodules : skipped), ...undone] };
}

/** The files show no change there, and yet the commit's would land once they were discarded. */
async function undoneInFiles(
  { cwd, scratch: { env } }: Workbench,
  { fork, tree }: Version,
  head: string,
): Promise<Skipped[]> {
  if (tree === head || fork === head) return [];
  const [committed = [], shown = []] = await Promise.all(
    [head, tree].map(async (to) =>
      entries(await git(cwd, ['diff-tree', '-r', '-z', '--name-only', fork, to], { env })),
    ),
  );
  const isShown = new Set(shown);
  return committed.flatMap((path) =>
    isShown.has(path) ? [] : { path, reason: 'a commit changes it, and uncommitted work undoes that' },
  );
}

/** As it would be after a rebase. A file that would be in conflict is left as the base has it. */
export function onFork(bench: Workbench, { tree, fork }: Version, onto: string): ReturnType<typeof carry> {
  return carry(bench, { from: fork, to: tree, onto });
}

/** The same with its conflicts marked, so that a diff from it shows how they were settled, and what was dropped. */
export async function onForkForReview(
  bench: Workbench,
  { tree, fork }: Version,
  onto: string,
): Promise<string> {
  return (await carry(bench, { from: fork, to: tree, onto }, { marksConflicts: true })).tree;
}

export function noCheckpoint({ name }: Task, timeline: Timeline, turn: number): Failure {
  const ended = turnsIn(timeline);
  const oldest = timeline.checkpoints.find((each) => each.kind === 'end' && each.turn > 0)?.turn;
  const message =
    turn > ended
      ? `${name} has had ${ended === 0 ? 'no turn' : `only ${count(ended, 'turn')}`}.`
      : `${name} has no checkpoint for turn ${turn}.${oldest && oldest > turn ? ` The oldest is of turn ${oldest}.` : ''}`;
  return new Failure(message, { code: 'no_checkpoint' });
}

/** What one turn changed. For a turn that is under way, what it has changed so far. */
export async function rangeOfTurn(
  bench: Workbench,
  task: Task,
  timeline: Timeline,
  turn: number,
): Promise<Range> {
  const [start, end] = [startOf(timeline, turn), endOf(timeline, turn)];
  if (!start || (!end && (start.kind !== 'prompt' || turn <= turnsIn(timeline))))
    throw noCheckpoint(task, timeline, turn);
  const versionAt = async (checkpoint: Checkpoint) => {
    const snapshot = requireSnapshot(task, checkpoint);
    return { ...snapshot, tree: await treeOfSnapshot(bench, task, snapshot) };
  };
  const [before, after] = await Promise.all([
    versionAt(start),
    end ? versionAt(end) : versionNow(bench, task),
  ]);
  const from = await onForkForReview(bench, before, after.fork);
  const skipped = skippedIn(before, after, { skipped: await ignoredSince(bench, task, before, after.tree) });
  return { from: await withFilesOf(bench, from, after.tree, isAmong(skipped)), to: after.tree, skipped };
}

/** Uncommitted files that a later tree lacks only because they have come to be ignored. */
async function ignoredSince(
  bench: Workbench,
  task: Task,
  { head, tree }: { head: string; tree: string },
  later: string,
): Promise<Skipped[]> {
  const [own, changes] = await Promise.all([diffTrees(bench, head, tree), diffTrees(bench, tree, later)]);
  const isNew = isAmong(own.filter(({ from }) => from.mode === NO_FILE).map(({ to }) => to));
  const gone = changes.filter(
    ({ to }) => to.mode === NO_FILE && isNew(to.path) && statsOf(task.directory, to.path),
  );
  const ignored = await ignoredAmong(
    task.directory,
    gone.map(({ to }) => to.path),
  );
  return [...ignored].map((path) => ({ path, reason: 'now ignored' }));
}
