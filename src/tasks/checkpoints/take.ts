import { existsSync, lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Cancelled, describeError } from '../../errors.ts';
import { gitFolderOf } from '../../git/worktrees.ts';
import { ifPresent } from '../../host/files.ts';
import { isBusy, isInTurn, type Session } from '../../sessions/record.ts';
import type { Warn } from '../../store/read.ts';
import { reloadTask, type Task } from '../record.ts';
import { dropNote } from './places.ts';
import { type Snapshot, snapshotOfCommit, takeSnapshot } from './snapshot.ts';
import {
  type Checkpoint,
  keepSnapshot,
  loadTimeline,
  saveTimeline,
  snapshotAt,
  type Timeline,
  thinOut,
  turnInEffect,
  turnsIn,
  withTimeline,
} from './timeline.ts';

// What is due is told from the sessions' records, so the watcher or any command can take it, and none twice.

/** A turn that shows within this time of a prompt from `ad` is that prompt's. */
const SENT_MS = 15_000;

type Moment = Pick<Checkpoint, 'kind' | 'turn' | 'at' | 'sent_to' | 'cut_short'>;

/**
 * Before its agent starts. Nobody else has heard of the task yet, so it takes no lock.
 * `baseCommit` is where it has just been made, which spares git the search for that.
 */
export async function takeFirstCheckpoint(task: Task, warn: Warn, baseCommit?: string): Promise<void> {
  dropNote(task);
  const moment = { kind: 'end', turn: 0, at: Date.now() } as const;
  await take(task, loadTimeline(task), moment, { isOnTime: true, baseCommit }).catch(withoutCheckpoint(warn));
}

/** The work goes on, though it cannot be rewound to here. */
export function withoutCheckpoint(warn: Warn): (error: unknown) => void {
  return (error) => {
    if (error instanceof Cancelled) throw error;
    warn(`No checkpoint could be taken: ${describeError(error)}`);
  };
}

export function isBehind(task: Task, sessions: Session[], timeline = loadTimeline(task)): boolean {
  return (
    sessions.some((session) => hasNews(timeline, session)) || unseenTurnOf(timeline, sessions) !== undefined
  );
}

function hasNews({ sessions }: Timeline, { session_id, turns, turn_began_at }: Session): boolean {
  const known = sessions[session_id] ?? { turns: 0, began: null };
  // The caller's view of the session may be the older one.
  return turns > known.turns || (turns === known.turns && turn_began_at !== known.began);
}

/** The session that was sent something, showed no turn for it, and is at rest. */
function unseenTurnOf({ checkpoints }: Timeline, sessions: Session[]): Session | undefined {
  const { unseen, sent_to } = checkpoints.at(-1) ?? {};
  return unseen ? sessions.find((session) => session.session_id === sent_to && !isBusy(session)) : undefined;
}

/** Takes whatever checkpoints these sessions of the task have come to. */
export async function catchUp(task: Task, sessions: Session[]): Promise<void> {
  if (isBehind(task, sessions)) await withTimeline(task, (timeline) => takeDue(task, timeline, sessions));
}

export async function takeDue(task: Task, timeline: Timeline, sessions: Session[]): Promise<void> {
  const news = sessions.filter((session) => hasNews(timeline, session));
  for (const session of news) {
    const { session_id, turns, turn_began_at: began, turn_ended_at: ended } = session;
    const known = timeline.sessions[session_id] ?? { turns: 0, began: null };
    const turn = turnsIn(timeline) + turns - known.turns;
    const moments: Moment[] = [];
    const cut_short = session.cut_short_at !== null || undefined;
    if (turns > known.turns)
      moments.push({ kind: 'end', turn, at: Date.parse(ended ?? session.since), cut_short });
    if (began && began !== known.began) {
      const isOver = moments.length > 0 && !isInTurn(session);
      moments[isOver ? 'unshift' : 'push']({
        kind: 'prompt',
        turn: isOver ? turn : turn + 1,
        at: Date.parse(began),
      });
    }
    const isShared = sessions.some((other) => other !== session && isInTurn(other));
    for (const moment of moments)
      if (!isTaken(timeline, moment, isShared)) await take(task, timeline, moment);
    timeline.sessions[session_id] = { turns, began };
    const last = timeline.checkpoints.at(-1);
    if (last) last.unseen = undefined;
  }
  const quiet = unseenTurnOf(timeline, sessions);
  if (quiet) await endUnseenTurn(task, timeline, quiet);
  if ((quiet || news.length > 0) && reloadTask(task)) saveTimeline(task, timeline);
}

/** Two agents at work in one worktree share the earlier one's start. */
function isTaken({ checkpoints }: Timeline, { kind, turn, at }: Moment, isShared: boolean): boolean {
  const last = checkpoints.at(-1);
  if (kind !== 'prompt' || last?.kind !== 'prompt' || last.turn !== turn) return false;
  return isShared || (last.sent_to !== undefined && at - last.at < SENT_MS);
}

/** It was a turn if it has changed anything. */
async function endUnseenTurn(task: Task, timeline: Timeline, { since }: Session): Promise<void> {
  const sent = timeline.checkpoints.at(-1) as Checkpoint;
  const at = Math.max(Date.parse(since), sent.at);
  sent.unseen = undefined;
  await take(task, timeline, { kind: 'end', turn: sent.turn, at }, { onlyIfChanged: true });
}

/** For a prompt that `ad` is about to send to a session at rest. */
export function takeBeforeSending(task: Task, { session_id }: Session, sessions: Session[]): Promise<void> {
  return withTimeline(task, async (timeline) => {
    await takeDue(task, timeline, sessions);
    if (sessions.some(isInTurn)) return;
    const moment = {
      kind: 'prompt',
      turn: turnsIn(timeline) + 1,
      at: Date.now(),
      sent_to: session_id,
    } as const;
    await take(task, timeline, moment, { isOnTime: true });
  });
}

/** For a prompt that has been taken in with no sign of a turn. It may be over already. */
export function noteUnseenTurn(task: Task, session: Session): Promise<void> {
  return withTimeline(task, async (timeline) => {
    const last = timeline.checkpoints.at(-1);
    if (last?.sent_to !== session.session_id) return;
    Object.assign(last, { unseen: true, taken_at: last.at, at: Date.now() });
    saveTimeline(task, timeline);
    await takeDue(task, timeline, [session]);
  });
}

async function take(
  given: Task,
  timeline: Timeline,
  moment: Moment,
  {
    isOnTime,
    onlyIfChanged,
    baseCommit,
  }: { isOnTime?: boolean; onlyIfChanged?: boolean; baseCommit?: string } = {},
): Promise<void> {
  const task = reloadTask(given);
  if (!task || !existsSync(join(task.directory, '.git'))) return;
  const { checkpoints } = timeline;
  const last = checkpoints.at(-1);
  const earlier = last
    ? snapshotAt(task, last)
    : baseCommit === undefined
      ? undefined
      : snapshotOfCommit(baseCommit);
  const now = await takeSnapshot(task, earlier);
  if (!now) return;
  const { snapshot, late } =
    earlier && !isOnTime ? asOf(task, moment.at, now, earlier) : { snapshot: now, late: [] };
  if (onlyIfChanged && earlier && contentOf(snapshot) === contentOf(earlier)) return;
  const after = moment.kind === 'end' ? moment.turn : turnInEffect(timeline);
  const name = await keepSnapshot(task, snapshot, earlier);
  // That prompt led to no turn.
  if (moment.kind === 'prompt' && last?.kind === 'prompt') checkpoints.pop();
  checkpoints.push({
    ...moment,
    after,
    snapshot: name,
    ...(late.length > 0 && { late: late.slice(0, 100) }),
  });
  saveTimeline(task, timeline);
  await thinOut(task, timeline);
}

function contentOf({ files, ...rest }: Snapshot): string {
  return JSON.stringify([rest.head, rest.staged, files.map((file) => ({ ...file, stamp: undefined }))]);
}

/** Nobody waits for a checkpoint, so it may come late. What has changed since its moment is taken from the one before. */
function asOf(
  { directory }: Task,
  at: number,
  now: Snapshot,
  earlier: Snapshot,
): { snapshot: Snapshot; late: string[] } {
  // A session's times are whole milliseconds.
  const isNewer = (file: string): boolean => {
    const stats = ifPresent(() => lstatSync(file));
    return stats ? Math.floor(stats.ctimeMs) > at : isNewer(dirname(file));
  };
  const isLate = (path: string) => isNewer(join(directory, path));
  const hasMoved = (file: string) => isNewer(join(gitFolderOf(directory) ?? directory, file));
  const commits = now.head !== earlier.head && hasMoved('logs/HEAD') ? earlier : now;
  const isSameCommit = commits.head === earlier.head;
  const pathOf = (entry: string) => entry.slice(entry.indexOf('\t') + 1);
  const before = new Map(earlier.files.map((file) => [file.path, file]));
  const paths = [...now.files.map(({ path }) => path), ...now.staged.map(pathOf), ...before.keys()];
  const late = new Set(paths.filter(isLate));
  const files = [
    ...now.files.filter(({ path }) => !late.has(path)),
    ...earlier.files.filter(({ path }) => isSameCommit && late.has(path)),
  ];
  // What was committed late was an uncommitted file until then.
  const listed = new Set(files.map(({ path }) => path));
  if (commits !== now) files.push(...earlier.files.filter(({ path }) => !listed.has(path)));
  const staged = [
    ...commits.staged.filter((entry) => !late.has(pathOf(entry))),
    ...earlier.staged.filter((entry) => isSameCommit && late.has(pathOf(entry))),
  ];
  const intended = commits.intended.filter((path) => !late.has(path) || earlier.intended.includes(path));
  return { snapshot: { ...commits, staged, intended, files, skipped: now.skipped }, late: [...late] };
}
