import { basename } from 'node:path';
import { FALLBACK } from '../agents/registry.ts';
import type { TestsOutcome } from '../checks/records.ts';
import type { PullRequest } from '../github/pull-request.ts';
import { adapterOf } from '../sessions/adapter-of.ts';
import { isAlive, SERVER_GONE, type Session, workBehind } from '../sessions/record.ts';
import { isSetupFailure } from '../sessions/setup-failure.ts';
import {
  GROUPS,
  type Group,
  headerOf,
  MEANING,
  priorityOf,
  type State,
  shownState,
} from '../sessions/states.ts';
import { type AutoStatus, autoStatus } from '../tasks/landing/auto.ts';
import { destinationOf, parentOf } from '../tasks/landing/stacks.ts';
import type { MergeStatus } from '../tasks/merge-status/merge-status.ts';
import { pinningOf } from '../tasks/pull-requests/known.ts';
import { type Queue, type Wait, waitsOf } from '../tasks/queue/waits.ts';
import { rivalsOf, type Task } from '../tasks/record.ts';
import { oneLine } from '../text/plain.ts';

/** A task with the session that speaks for it, or a session that has no task. */
export interface Row {
  /** Stays the same while the row moves and changes. */
  key: string;
  name: string;
  /** The name, with the repository where another row has the same one. */
  label: string;
  task: Task | undefined;
  session: Session | undefined;
  /** After pins. */
  state: State;
  pullRequestUrl: string | null;
  group: Group;
  since: string;
  /** It is neither working nor waiting for anyone: a shell at its prompt, or something over and seen. */
  dormant: boolean;
  isParked: boolean;
  /** Only for a task that is queued, and so has no branch, folder or session yet. */
  wait?: Wait;
  /** The names of the other tries at its job. */
  rivals?: string[];
  /** It was asked for by its session, and not by its task. */
  isOneSession?: boolean;
  /** How its last run of the tests ended, whatever has changed since. */
  tests?: TestsOutcome;
  landing?: AutoStatus;
  /** The name of the task that it is stacked on. */
  parent?: string;
  /** Only where git has been asked. */
  mergeStatus?: MergeStatus;
  /** In dollars, only where the transcripts have been read. */
  cost?: number;
  /** What a key in the picker has begun on it, or how that has failed. */
  activity?: Activity;
}

export interface Activity {
  /** Such as `syncing`. */
  doing: string;
  /** Its step, or all that there is to say of how it ended. */
  text: string;
  outcome?: 'failed' | 'done';
}

export interface Section {
  /** Nothing for the queued tasks, and for the parked ones. */
  group: Group | undefined;
  header: string;
  rows: Row[];
}

const SECTIONS = [...GROUPS, 'QUEUED', 'PARKED'] as const;

function sectionOf({ group, isParked, wait }: Row): (typeof SECTIONS)[number] {
  if (isParked) return 'PARKED';
  return wait && !wait.needsUser ? 'QUEUED' : group;
}

/** Rows in display order: by group, then the longest wait, with what is dormant last in its group, and then the queued and the parked tasks. */
export function buildRows(
  tasks: Task[],
  sessions: Session[],
  { all = false, queue }: { all?: boolean; queue?: Queue } = {},
): Row[] {
  const byTask = new Map<string, Session[]>(tasks.map((task) => [task.id, []]));
  const rows: Row[] = [];
  for (const session of sessions) {
    const siblings = byTask.get(session.task_id ?? '');
    if (siblings) siblings.push(session);
    else if (all || isAlive(session)) rows.push(toRow(undefined, session));
  }
  const branches = new Set(tasks.map(({ branch }) => branch));
  for (const task of tasks) {
    const own = byTask.get(task.id) ?? [];
    const row = withLanding(
      toRow(task, shownSession(task, whereItIs(task, own))),
      autoStatus(task, tasks, own),
    );
    if (branches.has(destinationOf(task))) row.parent = parentOf(task, tasks)?.name;
    rows.push(row);
  }
  if (queue) {
    const inReview = rows.filter(
      ({ task, group, isParked }) => task && group === 'REVIEW' && !isParked,
    ).length;
    rows.push(...waitsOf(queue, tasks, sessions, inReview).map(queuedRow));
  }
  const tries = rows.flatMap(({ task }) => (task?.rivals ? task : []));
  for (const row of rows)
    if (row.task?.rivals)
      row.rivals = rivalsOf(row.task, tries)
        .map(({ name }) => name)
        .sort();

  const uses = new Map<string, number>();
  for (const { name } of rows) uses.set(name, (uses.get(name) ?? 0) + 1);
  for (const row of rows) {
    if (row.task && uses.get(row.name) !== 1) row.label = `${oneLine(row.task.repository.name)}/${row.label}`;
  }
  return rows
    .map((row) => ({
      row,
      rank: SECTIONS.indexOf(sectionOf(row)) * 2 + Number(row.dormant),
      since: Date.parse(row.since),
    }))
    .sort((a, b) => a.rank - b.rank || a.since - b.since || (a.row.key < b.row.key ? -1 : 1))
    .map(({ row }) => row);
}

/**
 * The session that a task's name means: its agent, alive or not, before any shell or command that runs beside it.
 * Of several that live, it is the most urgent.
 */
export function primarySession(task: Task, sessions: Session[]): Session | undefined {
  const rank = (session: Session) => {
    if (!adapterOf(session)?.plain) return isAlive(session) ? 0 : 2;
    // Only `ad run` gives a session a name.
    return session.name === null && task.agent === FALLBACK.name && isAlive(session)
      ? 1
      : session.name
        ? 4
        : 3;
  };
  const own = whereItIs(task, sessions).filter((session) => !isSetupFailure(session));
  const best = Math.min(...own.map(rank));
  return mostUrgent(own.filter((session) => rank(session) === best));
}

/** A task's sessions, less those that it left behind here when it moved to a host. */
function whereItIs({ id }: Task, sessions: Session[]): Session[] {
  const own = sessions.filter(({ task_id }) => task_id === id);
  return own.some(({ on_host }) => on_host)
    ? own.filter((session) => session.on_host || isAlive(session))
    : own;
}

/** A server that runs beside a live agent does not hide that the agent waits. */
function shownSession(task: Task, sessions: Session[]): Session | undefined {
  const primary = sessions.length > 1 ? primarySession(task, sessions) : undefined;
  const runsBeside = (each: Session) =>
    primary &&
    isAlive(primary) &&
    each !== primary &&
    each.name !== null &&
    each.state === 'running' &&
    adapterOf(each)?.plain;
  return mostUrgent(sessions.filter((session) => !runsBeside(session)));
}

/** Of those that live; else the latest. */
function mostUrgent(sessions: Session[]): Session | undefined {
  const urgency = (session: Session) => (isAlive(session) ? priorityOf(shownState(session)) : 9);
  const rank = (session: Session) =>
    Number(session.ended === 'replaced' || session.out_of_sight || isSetupFailure(session)) +
    Number(!session.tmux_pane_id);
  return sessions
    .filter((session) => !workBehind(session, sessions))
    .sort(
      (a, b) => urgency(a) - urgency(b) || rank(a) - rank(b) || Date.parse(b.since) - Date.parse(a.since),
    )[0];
}

export function toRow(task: Task | undefined, session: Session | undefined): Row {
  const { pinned_state, pr_url } = pinningOf(session, task?.pull_request);
  const state = shownState({ state: session?.state ?? 'done', pinned_state });
  const name =
    task?.name ?? session?.name ?? (basename(session?.directory ?? '') || (session?.session_id ?? ''));
  const isParked = Boolean(task?.parked) && !(session && isAlive(session));
  return {
    key: task?.id ?? session?.session_id ?? '',
    name,
    label: task?.host ? `${oneLine(name)}@${task.host}` : oneLine(name),
    task,
    session,
    state,
    pullRequestUrl: pr_url,
    group: MEANING[state].group,
    since: session?.since ?? task?.created_at ?? '',
    dormant: isParked || (state !== 'pr' && state !== 'merged' && (!session || isDormant(session))),
    isParked,
  };
}

/** It is in no count until it has started, unless it cannot. */
function queuedRow(wait: Wait): Row {
  const { task } = wait.queued;
  const landing = task.auto && {
    step: 'waiting' as const,
    attempts: 0,
    reason: 'it has not started',
    needsUser: false,
  };
  const standing = wait.needsUser
    ? ({ state: 'error', group: 'WAITING', dormant: false } as const)
    : ({ state: 'idle_prompt', group: 'RUNNING', dormant: true } as const);
  return { ...toRow(task, undefined), ...standing, wait, landing };
}

/** An idle task that lands by itself is no longer the user's to review, and one that is stuck is theirs to help. */
function withLanding(row: Row, landing: AutoStatus | undefined): Row {
  if (!landing) return row;
  if (row.isParked) return withLanding({ ...row, isParked: false }, landing);
  if (!['REVIEW', 'PR', 'MERGED'].includes(row.group)) return { ...row, landing };
  const usual = row.group === 'REVIEW' ? 'RUNNING' : row.group;
  return { ...row, landing, group: landing.needsUser ? 'WAITING' : usual, dormant: false };
}

function isDormant(session: Session): boolean {
  return isAlive(session)
    ? session.quiet && session.state === 'idle_prompt' && !session.unread
    : !session.unread;
}

/** Rows that wait for the user, most urgent first. */
export function needingUser(rows: Row[]): Row[] {
  const waiting = rows.filter((row) => !row.dormant && ['BLOCKED', 'WAITING', 'REVIEW'].includes(row.group));
  const alreadyRead = (row: Row) => Number(row.group === 'REVIEW' && !row.session?.unread);
  return waiting.sort((a, b) => alreadyRead(a) - alreadyRead(b));
}

export function sectionsOf(rows: Row[]): Section[] {
  return [...new Set(rows.map(sectionOf))].map((section) => {
    const members = rows.filter((row) => sectionOf(row) === section);
    const group = GROUPS.find((each) => each === section);
    const states = members.map((row) => row.state);
    return { group, header: group ? headerOf(group, states) : section, rows: members };
  });
}

/** The pull request that the row is pinned by. */
export function pullRequestOf({ task, pullRequestUrl }: Row): PullRequest | undefined {
  return task?.pull_request?.url === pullRequestUrl ? task?.pull_request : undefined;
}

/** A task that went down with tmux. */
export function needsRestoring({ task, session }: Row): boolean {
  return task !== undefined && !task.parked && session?.ended === 'crash' && session.reason === SERVER_GONE;
}

/** Where git has been asked, a verdict on files that have changed since is none. */
export function testsOf({ tests = null, mergeStatus }: Row): TestsOutcome {
  return mergeStatus && tests !== 'running' ? mergeStatus.tests : tests;
}
