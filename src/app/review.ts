import * as z from 'zod/mini';
import { loadBoard } from '../board/load.ts';
import { Failure } from '../errors.ts';
import { NO_FILE, type Workbench } from '../git/trees.ts';
import { isBusy } from '../sessions/record.ts';
import { withLock } from '../store/lock.ts';
import { busySession } from '../tasks/busy.ts';
import { describeSkipped, type Skipped, skippedSchema } from '../tasks/checkpoints/snapshot.ts';
import type { Task } from '../tasks/record.ts';
import { type Version, versionNow, withWorkbench } from '../tasks/review/changes.ts';
import { type Comment, loadComments, markSent } from '../tasks/review/comments.ts';
import {
  filesToReview,
  hasUnreviewed,
  mark,
  type ReviewedFile,
  reviewedTree,
} from '../tasks/review/marks.ts';
import { messageOf } from '../tasks/review/message.ts';
import { type Position, positionNow } from '../tasks/review/position.ts';
import { commentSchema, describeComment } from './comment.ts';
import { type Context, refSchema, useCase } from './context.ts';
import { anywhere } from './hosts/anywhere.ts';
import { findRow, findTask } from './refs.ts';
import { tellAgentOf } from './tell.ts';

/** How the review of a task stands. */
export interface Review extends Version {
  /** The tree that has been reviewed. */
  reviewed: string;
  files: ReviewedFile[];
  comments: { comment: Comment; position: Position }[];
  skipped: Skipped[];
}

/** `version` is what is being looked at, if that is not to change. */
export async function loadReview(
  { progress }: Context,
  bench: Workbench,
  task: Task,
  version?: Version & { skipped: Skipped[] },
): Promise<Review> {
  const { fork, tree, skipped } = version ?? (await versionNow(bench, task));
  const reviewed = await reviewedTree(bench, task, fork);
  const files = await filesToReview(bench, { fork, tree }, reviewed);
  const isNew = ({ whole }: ReviewedFile) =>
    whole && (whole.from.mode === NO_FILE || whole.from.path !== whole.to.path);
  const fresh = files.filter(isNew).map(({ path, whole }) => ({ path, from: whole?.from.path ?? path }));
  const comments = loadComments(task, progress.warn).map((comment) => ({
    comment,
    position: positionNow(task, comment, fresh),
  }));
  return { fork, tree, skipped, reviewed, files, comments };
}

const input = z.object({ ref: refSchema });
const lines = z.nullable(z.int());
export const reviewSchema = z.object({
  name: z.string(),
  files: z.array(z.object({ path: z.string(), added: lines, removed: lines, reviewed: z.boolean() })),
  comments: z.array(commentSchema),
  skipped: z.array(skippedSchema),
});
export type ReviewResult = z.infer<typeof reviewSchema>;

function describeReview({ name }: Task, { files, comments, skipped }: Review): ReviewResult {
  return {
    name,
    files: files.map(({ path, whole, unreviewed }) => ({
      added: 0,
      removed: 0,
      ...whole,
      path,
      reviewed: !unreviewed,
    })),
    comments: comments.map(({ comment, position }) => describeComment(comment, position)),
    skipped,
  };
}

export const review = anywhere(
  'review',
  useCase({ input, result: reviewSchema }, async (context, { ref }) => {
    const task = await findTask(context, ref);
    return withWorkbench(task, async (bench) => describeReview(task, await loadReview(context, bench, task)));
  }),
);

export const markAllReviewed = anywhere(
  'markAllReviewed',
  useCase({ input, result: z.void() }, async (context, { ref }) => {
    const task = await findTask(context, ref);
    await withWorkbench(task, async (bench) => {
      const version = await versionNow(bench, task);
      await mark(bench, task, version);
      if (version.skipped.length > 0) context.progress.note(`Left out: ${describeSkipped(version.skipped)}`);
    });
  }),
);

/** Sends the unsent comments as one message, and returns how many there were. */
export const sendComments = anywhere(
  { name: 'sendComments', needsBase: true },
  useCase({ input, result: z.int() }, async (context, { ref }) => {
    const task = await findTask(context, ref);
    return withLock(`comments-${task.id}`, async () => {
      const { comments } = await withWorkbench(task, (bench) => loadReview(context, bench, task));
      const unsent = comments.filter(({ comment }) => !comment.sent_at);
      if (unsent.length === 0) return 0;
      const { session } = await findRow(context, task.id);
      await tellAgentOf(context, task, messageOf(unsent)).catch((error) => {
        if (!(error instanceof Failure)) throw error;
        throw new Failure(`The comments on ${task.name} are kept, and not sent. ${error.message}`, error);
      });
      markSent(
        task,
        unsent.map(({ comment }) => comment),
        session && isBusy(session) ? session.session_id : undefined,
      );
      return unsent.length;
    });
  }),
);

/** The next task after this one, in the board's order, whose agent is at rest and that has unreviewed changes. */
export async function nextToReview({ progress }: Context, current: Task): Promise<Task | undefined> {
  const { rows, sessions } = await loadBoard(progress.warn);
  const tasks = [...new Set(rows.flatMap(({ task, wait }) => (wait ? [] : (task ?? []))))];
  const at = tasks.findIndex(({ id }) => id === current.id);
  for (const task of [...tasks.slice(at + 1), ...tasks.slice(0, Math.max(at, 0))]) {
    if (
      task.parked ||
      task.host ||
      busySession(task, sessions) ||
      (task.auto && task.auto.step !== 'stopped')
    )
      continue;
    if (await hasUnreviewed(task).catch(() => false)) return task;
  }
  return undefined;
}
