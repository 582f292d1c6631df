import * as z from 'zod/mini';
import { Cancelled, Failure, Misuse } from '../errors.ts';
import { isAncestor } from '../git/branches.ts';
import type { Workbench } from '../git/trees.ts';
import { tellWatcher } from '../sessions/inbox/wake.ts';
import { isInTurn } from '../sessions/record.ts';
import type { Warn } from '../store/read.ts';
import { requireIdle, sessionsNow } from '../tasks/busy.ts';
import { editsBetween } from '../tasks/checkpoints/edits.ts';
import { dropNote, leaveNote, noteForAgent } from '../tasks/checkpoints/places.ts';
import { carryOut, type Plan, planRewind, type Route } from '../tasks/checkpoints/rewind.ts';
import { describeSkipped, skippedSchema } from '../tasks/checkpoints/snapshot.ts';
import { takeDue } from '../tasks/checkpoints/take.ts';
import {
  endOf,
  saveTimeline,
  startOf,
  type Timeline,
  thinOut,
  turnInEffect,
  undoOrder,
  withTimeline,
} from '../tasks/checkpoints/timeline.ts';
import { takeBackChildren } from '../tasks/landing/children.ts';
import { withTask } from '../tasks/lock.ts';
import { logEvent } from '../tasks/log.ts';
import type { Task } from '../tasks/record.ts';
import { noCheckpoint, withWorkbench } from '../tasks/review/changes.ts';
import { updateTask } from '../tasks/update.ts';
import { worktreeGone, worktreeStateOf } from '../tasks/worktree-state.ts';
import { abridge, oneLine } from '../text/plain.ts';
import { type Context, confirm, flagSchema, refSchema, useCase } from './context.ts';
import { anywhere } from './hosts/anywhere.ts';
import { findTask } from './refs.ts';

const input = z.object({ ref: refSchema, to: z.optional(z.int()), undo: flagSchema });
const paths = z.array(z.string());
const result = z.object({
  ...{ name: z.string(), repo: z.string(), commit: z.string() },
  /** The last turn whose work it has now. */
  turn: z.int(),
  /** Where it is now, in words. */
  position: z.string(),
  changed: paths,
  /** Edits since that it has kept, and those that only `undo` brings back. */
  ...{ kept: paths, overwritten: paths },
  skipped: z.array(skippedSchema),
});

const listed = (list: string[]): string =>
  abridge(
    list.map((path) => oneLine(path)),
    10,
  ).join(', ');

/** Puts a task's commits, index and files back to a checkpoint. What it finds there becomes a checkpoint first. */
export const rewind = anywhere(
  { name: 'rewind', withdraws: true },
  useCase({ input, result }, async (context, options) => {
    if (options.undo && options.to !== undefined) throw new Misuse('Give --to or --undo, not both.');
    return withTask(await findTask(context, options.ref), 'rewind', async (task) => {
      if (!(await worktreeStateOf(task)).present) throw worktreeGone(task);
      return withWorkbench(task, (bench) =>
        withTimeline(task, (timeline) => run(context, bench, task, timeline, options)),
      );
    });
  }),
);

async function run(
  context: Context,
  bench: Workbench,
  task: Task,
  timeline: Timeline,
  { to, undo }: z.infer<typeof input>,
): Promise<z.infer<typeof result>> {
  const { note } = context.progress;
  const look = async () => {
    const sessions = (await sessionsNow()).filter(({ task_id }) => task_id === task.id);
    requireIdle(task, sessions);
    if (sessions.some(isInTurn))
      throw new Failure('An agent cannot rewind in the middle of its own turn.', { code: 'busy' });
    await takeDue(task, timeline, sessions);
    const route = undo ? routeOfUndo(task, timeline) : routeBack(task, timeline, to);
    return planRewind(bench, task, route, timeline.checkpoints.at(-1) ?? route.target);
  };
  let plan = await look();
  if (plan.overlapping.length > 0 && context.prompts && !context.yes) {
    const question = `Your edits to ${listed(plan.overlapping)} cannot be kept, and only --undo would bring them back. Go on?`;
    if (!(await confirm(context, question))) throw new Cancelled();
    plan = await look();
  }
  const { route, target, changes, kept, skipped } = plan;
  const position = undo
    ? `as it was before the ${route.target.by_undo ? 'undo' : 'rewind'}`
    : positionOf(route);
  const { checkpoints } = timeline;
  const at = checkpoints.indexOf(route.target);
  const passed = route.since ? [] : await editsBetween(bench, task, checkpoints.slice(at), plan.now);
  const earlier =
    route.target.kind === 'prompt'
      ? await editsBetween(bench, task, checkpoints.slice(at - 1, at), target)
      : [];
  const left = await carryOut(bench, task, timeline, plan);
  const rewound_to_cut_at = endOf(timeline, route.target.after)?.cut_short
    ? new Date().toISOString()
    : undefined;
  await updateTask(task, () => ({ rewound_to_cut_at }));
  const changed = changes.map((change) => change.to.path).filter((path) => !left.includes(path));
  const overwritten = [
    ...new Set([...plan.overlapping, ...passed.filter((path) => changed.includes(path))]),
  ].filter((path) => !left.includes(path));
  const found = timeline.checkpoints.at(-2);
  if (undo && found) {
    const hadNothingMore = route.since && overwritten.length + plan.filtered.length === 0 && !plan.hasMovedOn;
    route.target.undone = true;
    if (hadNothingMore && !route.target.by_undo) found.undone = true;
    else found.by_undo = true;
  }
  saveTimeline(task, timeline);
  await thinOut(task, timeline);

  tellAgent(task, { position, changed, commit: target.head }, undo);
  logEvent(task, { type: 'rewound', turn: route.target.after, commit: target.head });
  if (task.auto) {
    await updateTask(task, () => ({ auto: undefined }));
    logEvent(task, { type: 'landing', step: 'withdrawn', reason: null });
    note(`${task.name} will no longer land by itself.`);
  }
  const children = await takeBackChildren(task, route.target.at);
  tellWatcher();

  report(context, plan, { earlier, left, overwritten, children });
  if (found?.by_undo) {
    const times = undoOrder(timeline).length;
    note(
      `What it had until now is put aside. To get that back, run ${times > 1 ? `${times} times` : 'again'}: ad rewind ${task.name} --undo`,
    );
  }
  if (!undo && !(await isAncestor(task.directory, plan.now.fork, target.head)))
    note(`It is on an older ${task.base} again. To catch up: ad sync ${task.name}`);
  const names = { name: task.name, repo: task.repository.name };
  return {
    ...names,
    commit: target.head,
    turn: route.target.after,
    position,
    changed,
    kept,
    overwritten,
    skipped,
  };
}

/** Names all in which the worktree is not simply as it was then. A change between turns may be the user's, or a command's that ran on. */
function report(
  { progress: { note, warn } }: Context,
  { route: { target: checkpoint }, kept, skipped, stranded, filtered }: Plan,
  { earlier, left, overwritten, children }: Record<'earlier' | 'left' | 'overwritten' | 'children', string[]>,
): void {
  const late = checkpoint.kind === 'prompt' ? (checkpoint.late ?? []) : [];
  const lists: [Warn, string, string[]][] = [
    [note, `Kept, as changed before the turn (--to ${checkpoint.after} takes them back too)`, earlier],
    [
      note,
      `Kept, as changed since${checkpoint.kind === 'prompt' ? ` the turn (--to ${checkpoint.after} takes them back too)` : ''}`,
      kept,
    ],
    [note, 'Left alone, as ignored, a submodule, or with something in the way', left],
    [warn, 'Left in a folder that has otherwise gone, where git may no longer ignore them', stranded],
    [warn, 'That has also taken back edits of yours, to', overwritten],
    [warn, 'That has also taken back the commits of tasks that had landed on it', children],
    [warn, 'Whatever a filter keeps from git is back only with --undo, in', filtered],
    [warn, 'The checkpoint came too late to see any edit of yours from just before the turn, in', late],
  ];
  if (skipped.length > 0) note(`Left alone: ${describeSkipped(skipped)}`);
  for (const [say, what, paths] of lists) if (paths.length > 0) say(`${what}: ${listed(paths)}`);
}

function positionOf({ target, since }: Route): string {
  if (since) return `as it was before turn ${since.turn}`;
  return target.turn === 0 ? 'as it was at its start' : `as it was at the end of turn ${target.turn}`;
}

function routeBack(task: Task, timeline: Timeline, to: number | undefined): Route {
  const turn = to ?? turnInEffect(timeline);
  if (to === undefined && turn === 0)
    throw new Failure(`${task.name} has no turn to take back.`, {
      code: 'no_checkpoint',
      hint:
        endOf(timeline, 0) &&
        `To take back all that has changed since its start: ad rewind ${task.name} --to 0`,
    });
  const [start, end] = [startOf(timeline, turn), endOf(timeline, turn)];
  if (!end || (to === undefined && !start)) throw noCheckpoint(task, timeline, turn);
  return to === undefined && start ? { target: start, since: end } : { target: end };
}

function routeOfUndo(task: Task, timeline: Timeline): Route {
  const { checkpoints } = timeline;
  const [target] = undoOrder(timeline);
  if (!target) throw new Failure(`${task.name} has no rewind to take back.`, { code: 'no_checkpoint' });
  const [next, ...later] = checkpoints.slice(checkpoints.indexOf(target) + 1);
  // A later turn was another try at the same work, as is what a later undo brought. Two tries are not to be mixed.
  const isWhole =
    next?.kind === 'after_rewind' &&
    next.after === turnInEffect(timeline) &&
    !(target.by_undo && later.some(({ kind }) => kind === 'after_rewind'));
  return { target, since: isWhole ? next : undefined };
}

/** A rewind that is taken back before the agent has heard of it is no news. */
function tellAgent(
  task: Task,
  { position, changed, commit }: Pick<z.infer<typeof result>, 'position' | 'changed' | 'commit'>,
  isUndo = false,
): void {
  if (isUndo && /^Note from ad: the user has rewound.*\n$/.test(noteForAgent(task))) {
    dropNote(task);
    return;
  }
  const what = isUndo ? 'taken back a rewind of' : 'rewound';
  const files =
    changed.length > 0 ? ` Read these files again before you rely on them: ${listed(changed)}` : '';
  leaveNote(
    task,
    `Note from ad: the user has ${what} this worktree. It is ${position}, at commit ${commit.slice(0, 7)}.${files}\n`,
  );
}
