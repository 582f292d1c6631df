import { existsSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { Failure } from '../../errors.ts';
import { copyObjects, ensureStore, keepOnly } from '../../git/side-store.ts';
import { NO_FILE, SUBMODULE } from '../../git/trees.ts';
import { namesIn, walk } from '../../host/files.ts';
import { digest } from '../../store/digest.ts';
import { withLock } from '../../store/lock.ts';
import { loadRecord } from '../../store/read.ts';
import { saveRecord, writeAtomically } from '../../store/write.ts';
import { lastingTips } from '../fork.ts';
import type { Task } from '../record.ts';
import { checkpointPath, objectsOf } from './places.ts';
import { type Snapshot, snapshotSchema } from './snapshot.ts';

/** Two for each turn. They are thinned out in batches, since that takes a new pack. */
const KEPT = 100;
const BATCH = 20;
const MOST_BYTES = 500 * 1024 * 1024;

const checkpointSchema = z.object({
  /** Of a turn, the task's start being the end of turn 0; or of a rewind. */
  kind: z.enum(['prompt', 'end', 'before_rewind', 'after_rewind']),
  /** The turn that it is of; for a rewind, the last that had ended. */
  turn: z.int(),
  /** The last turn whose work it has. */
  after: z.int(),
  at: z.number(),
  snapshot: z.string(),
  /** Paths that had changed again before it could be taken, and that it has as they were earlier. */
  late: z.optional(z.array(z.string())),
  /** `ad` took it before it sent the prompt, to this session. */
  sent_to: z.optional(z.string()),
  /** That session then showed no turn, as after a shell's command. */
  unseen: z.optional(z.boolean()),
  /** When it was taken, where `at` has since been moved on to when its prompt was taken in. */
  taken_at: z.optional(z.number()),
  /** The turn that it is the end of did not finish. */
  cut_short: z.optional(z.boolean()),
  /** The rewind has been taken back. */
  undone: z.optional(z.boolean()),
  /** It was an undo that put this aside. */
  by_undo: z.optional(z.boolean()),
});

const timelineSchema = z.object({
  schema_version: z.literal(1),
  /** How far each session had got. */
  sessions: z.record(z.string(), z.object({ turns: z.int(), began: z.nullable(z.string()) })),
  /** Oldest first. */
  checkpoints: z.array(checkpointSchema),
});

export type Checkpoint = z.infer<typeof checkpointSchema>;
export type Timeline = z.infer<typeof timelineSchema>;

const recordPath = (task: Task): string => checkpointPath(task, 'timeline.json');

export function loadTimeline(task: Task): Timeline {
  return (
    loadRecord(recordPath(task), timelineSchema, () => {}) ?? {
      schema_version: 1,
      sessions: {},
      checkpoints: [],
    }
  );
}

export function saveTimeline(task: Task, timeline: Timeline, { fsync = false } = {}): void {
  saveRecord(recordPath(task), timeline, { fsync });
}

export function withTimeline<T>(task: Task, work: (timeline: Timeline) => Promise<T>): Promise<T> {
  return withLock(`checkpoints-${task.id}`, () => work(loadTimeline(task)));
}

/** How many turns have ended, rewound ones too. */
export function turnsIn({ checkpoints }: Timeline): number {
  return checkpoints.findLast(({ kind }) => kind !== 'prompt')?.turn ?? 0;
}

/** The last turn whose work the files have. */
export function turnInEffect({ checkpoints }: Pick<Timeline, 'checkpoints'>): number {
  return checkpoints.at(-1)?.after ?? 0;
}

export function endOf({ checkpoints }: Timeline, turn: number): Checkpoint | undefined {
  return checkpoints.find((each) => each.kind === 'end' && each.turn === turn);
}

/** Of a turn that has ended, or is under way. One whose prompt went unnoticed starts where the one before it ended. */
export function startOf(timeline: Timeline, turn: number): Checkpoint | undefined {
  const before = timeline.checkpoints.findLast(
    (each) => each.turn === (each.kind === 'prompt' ? turn : turn - 1),
  );
  return turn > 0 ? before : undefined;
}

/** What one undo after another goes to: the rewinds from the last to the first, then what undos have put aside, in turn. */
export function undoOrder({ checkpoints }: Timeline): Checkpoint[] {
  const open = checkpoints.filter(({ kind, undone }) => kind === 'before_rewind' && !undone);
  return [...open.filter(({ by_undo }) => !by_undo).reverse(), ...open.filter(({ by_undo }) => by_undo)];
}

export function snapshotAt(task: Task, checkpoint: Checkpoint): Snapshot | undefined {
  return loadRecord(checkpointPath(task, 'snapshots', checkpoint.snapshot), snapshotSchema, () => {});
}

export function requireSnapshot(task: Task, checkpoint: Checkpoint): Snapshot {
  const snapshot = snapshotAt(task, checkpoint);
  if (snapshot?.branch && task.former_branches?.includes(snapshot.branch))
    return { ...snapshot, branch: task.branch };
  if (snapshot) return snapshot;
  throw new Failure(`That checkpoint of ${task.name} is damaged.`, {
    code: 'no_checkpoint',
    fault: 'machine',
  });
}

/** What a snapshot needs of git's objects. */
export function objectsIn({ head, tip, fork, staged }: Snapshot): string[] {
  const blobs = staged
    .map((entry) => entry.split(' '))
    .filter(([mode]) => mode !== NO_FILE && mode !== SUBMODULE);
  return [...new Set([head, tip ?? head, fork, ...blobs.map(([, id = head]) => id)])];
}

/** Returns its name. `earlier` is one that is kept already. */
export async function keepSnapshot(task: Task, snapshot: Snapshot, earlier?: Snapshot): Promise<string> {
  const held = new Set(earlier ? objectsIn(earlier) : []);
  const wanted = objectsIn(snapshot).filter((id) => !held.has(id));
  const lasting = wanted.length > 0 ? await lastingTips(task) : [];
  if (wanted.some((id) => !lasting.includes(id))) {
    const store = ensureStore(task.repository, objectsOf(task));
    await copyObjects(task.repository, { wanted, except: [...held, ...lasting] }, { from: store, to: store });
  }
  const text = JSON.stringify(snapshot);
  const name = digest(text);
  const path = checkpointPath(task, 'snapshots', name);
  if (!existsSync(path)) writeAtomically(path, text, { fsync: false });
  return name;
}

function bytesOf(task: Task): number {
  let bytes = 0;
  walk(checkpointPath(task), '.', (_, { size }) => {
    bytes += size;
  });
  return bytes;
}

/** Drops the oldest checkpoints but the first, and all that only they needed. The last turn's always stay. */
export async function thinOut(task: Task, timeline: Timeline): Promise<void> {
  const { checkpoints } = timeline;
  if (checkpoints.length > KEPT + BATCH) await dropOldest(task, timeline, checkpoints.length - KEPT);
  while (checkpoints.length > 4 && bytesOf(task) > MOST_BYTES)
    await dropOldest(task, timeline, Math.ceil((checkpoints.length - 4) / 4));
}

async function dropOldest(task: Task, timeline: Timeline, amount: number): Promise<void> {
  const { checkpoints } = timeline;
  checkpoints.splice(1, amount);
  const snapshots = checkpoints.flatMap((checkpoint) => snapshotAt(task, checkpoint) ?? []);
  const store = ensureStore(task.repository, objectsOf(task));
  const objects = { wanted: [...new Set(snapshots.flatMap(objectsIn))], except: await lastingTips(task) };
  await keepOnly(task.repository, objects, { from: store, to: store }, () => saveTimeline(task, timeline));
  const needed = new Set([
    ...checkpoints.map(({ snapshot }) => snapshot),
    ...snapshots.flatMap(({ files }) => files.map(({ content }) => content)),
  ]);
  for (const folder of ['snapshots', 'files'])
    for (const name of namesIn(checkpointPath(task, folder)))
      if (!needed.has(name)) rmSync(checkpointPath(task, folder, name), { force: true });
}
