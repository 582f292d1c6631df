import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { ignoredPaths } from '../../checkouts/included.ts';
import { asFailure, Failure } from '../../errors.ts';
import { asEntries, entries, git } from '../../git/run.ts';
import { carry, diffTrees, NO_FILE, type TreeChange, type Workbench } from '../../git/trees.ts';
import { stopIfCancelled, uninterrupted } from '../../host/caller.ts';
import { abridge } from '../../text/plain.ts';
import type { Task } from '../record.ts';
import { onFork } from '../review/changes.ts';
import { updateTask } from '../update.ts';
import { checkpointPath } from './places.ts';
import {
  bringObjectsBack,
  overlookedFiles,
  requireWritable,
  restoreCommits,
  restoreFiles,
  restoreIndex,
} from './restore.ts';
import {
  type Found,
  isAmong,
  isDeleted,
  type Skipped,
  type Snapshot,
  saveFiles,
  skippedIn,
  sortOut,
  statsOf,
  takeSnapshot,
  treeOfSnapshot,
} from './snapshot.ts';
import {
  type Checkpoint,
  keepSnapshot,
  requireSnapshot,
  saveTimeline,
  type Timeline,
  turnInEffect,
  turnsIn,
} from './timeline.ts';

/** Where to go. What has been edited since `since` goes along; without it, the files become exactly the target's. */
export interface Route {
  target: Checkpoint;
  since?: Checkpoint;
}

/** All that a rewind will do, worked out before anything is written. */
export interface Plan {
  route: Route;
  target: Snapshot;
  now: Snapshot;
  /** The files as they are to be. */
  tree: string;
  changes: TreeChange[];
  /** Edits that go along, and those that cannot, because they touch the lines that are put back. */
  kept: string[];
  overlapping: string[];
  /** Files of which a filter keeps some part from git, so that nobody can tell whose that part is. */
  filtered: string[];
  skipped: Skipped[];
  /** Ignored files in folders that go, as when the turn has renamed one. */
  stranded: string[];
  /** Something has been committed or staged since `since`, and does not stay so. */
  hasMovedOn: boolean;
}

/** `last` is the newest checkpoint. */
export async function planRewind(
  bench: Workbench,
  task: Task,
  route: Route,
  last: Checkpoint,
): Promise<Plan> {
  const { name, directory } = task;
  const target = requireSnapshot(task, route.target);
  const now = await takeSnapshot(task);
  if (!now)
    throw new Failure(`${name} is on a branch that has no commit.`, {
      hint: `Run in ${directory}: git switch ${task.branch}`,
    });
  if (now.operation)
    throw new Failure(`A ${now.operation} is under way in ${name}.`, {
      code: 'uncommitted',
      hint: `First run in ${directory}: git ${now.operation} --abort`,
    });
  if (target.operation)
    throw new Failure(`${name} was in the middle of a ${target.operation} then, which cannot be put back.`, {
      hint: `Choose another turn with: ad rewind ${name} --to <turn>`,
    });
  await requireWritable(task);
  await bringObjectsBack(task, target);
  const [targetTree, nowTree] = await Promise.all([
    treeOfSnapshot(bench, task, target),
    treeOfSnapshot(bench, task, now),
  ]);
  const since = route.since && requireSnapshot(task, route.since);
  // What a rebase has brought in since is nobody's edit.
  const from =
    since && (await onFork(bench, { ...since, tree: await treeOfSnapshot(bench, task, since) }, now.fork));
  const { tree, conflicts } = await carry(bench, {
    from: from?.tree ?? nowTree,
    to: nowTree,
    onto: targetTree,
  });

  now.skipped.push(
    ...(await overlookedFiles(directory)).map(({ path }) => ({ path, reason: 'git is told to overlook it' })),
  );
  const skipped = skippedIn(target, since ?? target, now);
  const differences = await diffTrees(bench, nowTree, tree);
  const moved = await movedFromHiding(bench, task, route.target, targetTree, differences);
  skipped.push(...moved.filter(({ path }) => !skipped.some((each) => each.path === path)));
  const isSkipped = isAmong(skipped);
  const all = differences.filter(({ to }) => !isSkipped(to.path));
  const { unsaved, ignored } = await saveUnlisted(task, now, all);
  // No checkpoint has an ignored file, so only its time tells whether it has been edited since.
  const isNewer = (path: string) => (statsOf(directory, path)?.ctimeMs ?? 0) > (route.since ?? last).at + 1;
  const edited = ignored.map(({ path }) => path).filter(isNewer);
  const copied = new Set(target.files.map(({ path }) => path));
  const isLeft = isAmong([...unsaved, ...(since ? edited.map((path) => ({ path })) : [])]);
  const carried = (await diffTrees(bench, targetTree, tree))
    .map(({ to }) => to.path)
    .filter((path) => !isSkipped(path));
  // Whatever the merge says, an edit that has left no trace was not kept.
  const isRewritten = isAmong(
    all.filter(({ from, to }) => ![from.mode, to.mode].includes(NO_FILE)).map(({ to }) => to),
  );
  const vanished = (await diffTrees(bench, from?.tree ?? nowTree, nowTree))
    .map(({ to }) => to.path)
    .filter((path) => isRewritten(path) && !carried.includes(path));
  return {
    ...{ route, target, now, tree, skipped: [...skipped, ...unsaved] },
    filtered: await filteredAmong(
      directory,
      all.map(({ to }) => to.path).filter((path) => !copied.has(path) || isNewer(path)),
    ),
    stranded: await strandedBy(bench, directory, tree, all),
    hasMovedOn:
      since !== undefined &&
      [since.head, since.tip, ...since.staged].join() !== [now.head, now.tip, ...now.staged].join(),
    changes: all.filter(({ to }) => !isLeft(to.path)),
    kept: since ? [...new Set([...carried, ...edited])] : [],
    overlapping: since ? [...new Set([...conflicts, ...vanished])] : edited,
  };
}

/** Files that seem new, but are older than the checkpoint. It lacks them, so they were ignored or skipped under another name. */
async function movedFromHiding(
  bench: Workbench,
  { directory }: Task,
  { at, taken_at = at }: Checkpoint,
  targetTree: string,
  changes: TreeChange[],
): Promise<Skipped[]> {
  const older = changes.filter(({ to }) => {
    const stats = to.mode === NO_FILE && statsOf(directory, to.path);
    return stats && !stats.isDirectory() && Math.max(stats.birthtimeMs, stats.mtimeMs) < taken_at;
  });
  if (older.length === 0) return [];
  const listing = await git(bench.cwd, ['ls-tree', '-r', '-z', targetTree], { env: bench.scratch.env });
  const held = new Set(entries(listing).map((entry) => entry.split(/\s/)[2]));
  return older
    .filter(({ from }) => !held.has(from.id))
    .map(({ to }) => ({ path: to.path, reason: 'it was there before, and no checkpoint has it' }));
}

async function strandedBy(
  { cwd, scratch: { env } }: Workbench,
  directory: string,
  tree: string,
  changes: TreeChange[],
): Promise<string[]> {
  const folders = new Set<string>();
  for (const { to } of changes.filter((change) => change.to.mode === NO_FILE))
    for (let folder = dirname(to.path); folder !== '.'; folder = dirname(folder)) folders.add(folder);
  if (folders.size === 0) return [];
  for (const staying of entries(await git(cwd, ['ls-tree', '-r', '-d', '-z', '--name-only', tree], { env })))
    folders.delete(staying);
  const isInOne = isAmong([...folders].map((path) => ({ path })));
  return folders.size > 0 ? (await ignoredPaths(directory)).filter(isInOne) : [];
}

/** Git LFS and git-crypt give back all that they take. */
async function filteredAmong(directory: string, paths: string[]): Promise<string[]> {
  const fields = entries(
    await git(directory, ['check-attr', '-z', '--stdin', 'filter'], { input: asEntries(paths) }),
  );
  return paths.filter((_, at) => !/^(unspecified|unset|set|lfs|git-crypt.*)$/.test(fields[3 * at + 2] ?? ''));
}

/** Adds to the snapshot the files that are to be overwritten, and that git has only behind a filter or ignores. */
async function saveUnlisted(
  task: Task,
  now: Snapshot,
  changes: TreeChange[],
): Promise<{ unsaved: Skipped[]; ignored: Found[] }> {
  const listed = new Set(now.files.filter((file) => !isDeleted(file)).map(({ path }) => path));
  const unlisted = changes.filter(({ to }) => !listed.has(to.path));
  const { found, skipped } = sortOut(task.directory, {
    unstaged: unlisted.map(({ to }) => to.path),
    unreadable: [],
    lines: [],
  });
  const present = found.filter(({ stats }) => stats);
  const saved = await saveFiles(task, present);
  const isSaved = new Set(saved.map(({ path }) => path));
  now.files = [...now.files.filter(({ path }) => !isSaved.has(path)), ...saved];
  const isIgnored = isAmong(unlisted.filter(({ from }) => from.mode === NO_FILE).map(({ to }) => to));
  return {
    unsaved: skipped.filter(({ path }) => isIgnored(path)),
    ignored: present.filter(({ path }) => isIgnored(path)),
  };
}

/** Saves how things stand, and then writes. Returns the paths that it had to leave as they were. */
export async function carryOut(
  bench: Workbench,
  task: Task,
  timeline: Timeline,
  plan: Plan,
): Promise<string[]> {
  const { route, target, now, tree, changes, kept } = plan;
  const isKept = new Set(kept);
  const copies = new Map(
    target.files
      .filter((file) => !isDeleted(file) && !isKept.has(file.path))
      .map((file) => [file.path, file]),
  );
  const damaged = [...copies.values()].filter(
    ({ content }) => content && !existsSync(checkpointPath(task, 'files', content)),
  );
  if (damaged.length > 0)
    throw new Failure('The checkpoint no longer has these files:', {
      code: 'no_checkpoint',
      details: abridge(damaged.map(({ path }) => path)),
    });
  const add = async (kind: Checkpoint['kind'], snapshot: Snapshot, after: number) => {
    const name = await keepSnapshot(task, snapshot);
    timeline.checkpoints.push({ kind, turn: turnsIn(timeline), after, at: Date.now(), snapshot: name });
    saveTimeline(task, timeline, { fsync: true });
  };
  stopIfCancelled();
  return uninterrupted(async () => {
    await add('before_rewind', now, turnInEffect(timeline));
    let left: string[];
    try {
      left = await restoreFiles(bench, task, { tree, changes, copies });
      await restoreCommits(task, target, now);
      await restoreIndex(task, target);
    } catch (error) {
      const { message, details } = asFailure(error);
      throw new Failure(`The rewind has stopped halfway. ${message}`, {
        fault: 'machine',
        details,
        hint: `Nothing is lost. To have ${task.name} as it was: ad rewind ${task.name} --undo`,
      });
    }
    // It is on the commits of a parent again, and must follow that parent again.
    if (target.stacked_at !== task.stacked_at)
      await updateTask(task, ({ base, restack_onto = base }) => ({
        stacked_at: target.stacked_at,
        restack_onto: target.stacked_at && restack_onto,
      }));
    const after = (await takeSnapshot({ ...task, stacked_at: target.stacked_at })) ?? target;
    await add('after_rewind', after, route.target.after);
    return left;
  });
}
