import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type * as z from 'zod/mini';
import { countUsage } from '../../board/cost.ts';
import { type Board, loadBoard } from '../../board/load.ts';
import { testsOf } from '../../board/rows.ts';
import { headsRef, resolveCommit } from '../../git/branches.ts';
import { onBehalfOf } from '../../host/caller.ts';
import { WakeSignal } from '../../host/wake-signal.ts';
import { eventSchema, HEARTBEAT_MS, type newsSchema } from '../../hosts/messages.ts';
import { dialogId, isBusy } from '../../sessions/record.ts';
import { digest } from '../../store/digest.ts';
import { type LogEvent, readLog } from '../../store/log.ts';
import { ensureStateFolder } from '../../store/paths.ts';
import { loadMergeStatuses } from '../../tasks/merge-status/merge-status.ts';
import type { Context } from '../context.ts';

type News = Omit<z.input<typeof newsSchema>, 'now'>;

/** How often git is asked when nothing is known to have happened, as for a commit by hand. */
const LOOK_MS = 15_000;
const REST_PER_WORK = 5;

/** Tells the other machine all that it shows of the tasks here, and then each change, until it has gone. */
export function sendNews(context: Context, since: number, send: (news: News) => void): Promise<void> {
  return onBehalfOf(context, async () => {
    const { watch } = await import('chokidar');
    const [changes, turns] = [new WakeSignal(), new WakeSignal()];
    const folders = ['agents', 'log', 'tasks'].map((name) => ensureStateFolder(name));
    const files = watch(folders, { depth: 0, ignored: (path) => !folders.includes(path) });
    for (const name of ['raw', 'ready', 'error'] as const) files.on(name, () => changes.send());
    context.signal.addEventListener('abort', () => changes.send());
    const sent = new Map<string, string>();
    const ifChanged = <T>(name: string, value: T): T | undefined => {
      const now = digest(JSON.stringify(value));
      return sent.get(name) === now ? undefined : sent.set(name, now) && value;
    };

    let board = await loadBoard(() => {});
    const slowNews = async () => {
      for (; !context.signal.aborted; await turns.wait(LOOK_MS)) {
        const started = performance.now();
        const accounts = countUsage(board, () => {}).filter((each) => ifChanged(each.session_id, each));
        send({ tasks: ifChanged('tasks', await standingsOf(board)), accounts });
        await sleep((performance.now() - started) * REST_PER_WORK);
      }
    };
    const slow = sleep(0)
      .then(slowNews)
      .catch(() => {});
    try {
      for (let cursor = since; !context.signal.aborted; await changes.wait(HEARTBEAT_MS)) {
        const events = eventsAfter(cursor);
        cursor = events.at(-1)?.seq ?? cursor;
        board = await loadBoard(() => {});
        const sessions = board.sessions
          .filter(({ task_id }) => board.tasks.some(({ id }) => id === task_id))
          .map((session) => ({
            ...session,
            launch: null,
            dialogs: [],
            task_id: session.task_id ?? '',
            dialog: dialogId(session),
          }));
        send({
          ids: ifChanged('ids', board.tasks.map(({ id }) => id).sort()),
          sessions: ifChanged('sessions', sessions),
          events: events.flatMap((event) => eventSchema.safeParse(event).data ?? []),
        });
        const outline = board.rows.map(({ task, session, tests }) => [
          task,
          session && isBusy(session),
          tests,
        ]);
        if (ifChanged('outline', outline) || events.some(({ type }) => type !== 'state')) turns.send();
      }
    } finally {
      turns.send();
      await Promise.all([files.close(), slow]);
    }
  });
}

/** A log that has begun again, or moved on, is sent whole. */
function eventsAfter(cursor: number): LogEvent[] {
  try {
    return readLog(cursor);
  } catch {
    return readLog();
  }
}

async function standingsOf({ tasks, sessions, rows }: Board): Promise<NonNullable<News['tasks']>> {
  const statuses = await loadMergeStatuses(tasks, sessions, () => {});
  const standings: News['tasks'] = [];
  for (const row of rows) {
    if (!row.task) continue;
    const { id, repository, branch, directory } = row.task;
    const mergeStatus = statuses.get(id);
    const { dirty = false, rebasing = false, unreviewed = false } = mergeStatus ?? {};
    const tip = (await resolveCommit(repository.commonDir, headsRef(branch))) ?? null;
    const isOffBranch =
      mergeStatus?.ahead &&
      !mergeStatus.ready &&
      existsSync(directory) &&
      (await resolveCommit(directory, 'HEAD')) !== tip;
    standings.push({
      ...{ id, dirty, rebasing, unreviewed, parked: row.isParked, tests: testsOf({ ...row, mergeStatus }) },
      tip,
      ahead_off_branch: isOffBranch ? mergeStatus.ahead : null,
      not_ready_because: mergeStatus ? mergeStatus.not_ready_because : 'git cannot answer for it',
    });
  }
  return standings.sort((a, b) => a.id.localeCompare(b.id));
}
