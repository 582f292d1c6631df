import * as z from 'zod/mini';
import { loadExpenses } from '../board/cost.ts';
import { type Board, loadBoard } from '../board/load.ts';
import { resolveRow, rowHere } from '../board/resolve.ts';
import { primarySession, type Row } from '../board/rows.ts';
import { Failure, Misuse } from '../errors.ts';
import { totalsBy } from '../sessions/cost/totals.ts';
import { lastReply } from '../sessions/peek/describe.ts';
import { STATES } from '../sessions/states.ts';
import { type LogEvent, readLog } from '../store/log.ts';
import { busySession } from '../tasks/busy.ts';
import { loadMergeStatuses } from '../tasks/merge-status/merge-status.ts';
import type { Task } from '../tasks/record.ts';
import { type Context, flagSchema, refSchema, useCase } from './context.ts';
import { changedFiles } from './diff.ts';
import { testSeveral } from './test.ts';

const orNull = z.nullable(z.number());
const rival = z.object({
  ...{ name: z.string(), agent: z.string(), state: z.enum([...STATES, 'queued']) },
  tests: z.nullable(z.enum(['passed', 'failed', 'running'])),
  ...{ files: z.int(), added: z.int(), removed: z.int(), cost_usd: orNull, seconds: orNull },
  reply: z.nullable(z.string()),
});
export type Rival = z.infer<typeof rival>;

/** Sets the tries at one job side by side. Unless `asTheyAre`, it first tests those at rest whose files have no verdict. */
export const compare = useCase(
  { input: z.object({ ref: refSchema, asTheyAre: flagSchema }), result: z.array(rival) },
  async (context, { ref, asTheyAre }) => {
    const { warn } = context.progress;
    const board = await loadBoard(warn);
    const rows = rivalsNamed(board, ref).sort((a, b) =>
      a.name.localeCompare(b.name, 'en', { numeric: true }),
    );
    const tasks = rows.flatMap(({ task, wait }) => (wait ? [] : (task ?? [])));
    const statuses = await loadMergeStatuses(tasks, board.sessions, warn);
    const verdicts = new Map([...statuses].map(([id, { tests }]) => [id, tests]));
    // What a host has said of its tests may be some seconds old.
    const isDue = (task: Task) =>
      (task.host || verdicts.get(task.id) === null) && !busySession(task, board.sessions);
    const untested = asTheyAre ? [] : tasks.filter(isDue).map(({ id }) => id);
    if (untested.length > 0) {
      await testSeveral(context, untested, ({ task, outcome }) => {
        if (!(outcome instanceof Failure)) verdicts.set(task.id, 'passed');
        else if (outcome.code === 'test' && outcome.fault === 'task') verdicts.set(task.id, 'failed');
        else warn(`${task.name} was not tested. ${outcome.message}`);
      });
    }
    const costs = new Map(
      totalsBy('task', loadExpenses(board, warn)).map(({ key, cost_usd }) => [key, cost_usd]),
    );
    const events = readLog();
    const isBeside = (id: unknown) =>
      board.sessions.some(({ session_id, name }) => session_id === id && name !== null);
    const compared: Rival[] = [];
    for (const { key, name, task, wait, state, tests } of rows) {
      const session = task && primarySession(task, board.sessions);
      compared.push({
        ...{ name, agent: task?.agent ?? '', state: wait ? 'queued' : state },
        tests: verdicts.get(key) ?? (tests === 'running' ? tests : null),
        ...(await sizeOf(context, wait ? undefined : key)),
        cost_usd: costs.get(key) ?? null,
        seconds: secondsAtWork(
          events.filter(({ task_id, session_id }) => task_id === key && !isBeside(session_id)),
        ),
        reply: (session && lastReply(session)) ?? null,
      });
    }
    return compared;
  },
);

/** By the name of the job, or by any one of its tries. */
function rivalsNamed(board: Board, ref: string | undefined): Row[] {
  const isNamed = ({ task }: Row) =>
    task?.rivals && [task.rivals.name, `${task.repository.name}/${task.rivals.name}`].includes(ref ?? '');
  const named = board.rows.filter(isNamed);
  if (new Set(named.map(({ task }) => task?.rivals?.id)).size > 1)
    throw new Failure(`Several jobs are called "${ref}".`, {
      code: 'ambiguous',
      hint: `Name one of its tries, such as: ${named[0]?.label}`,
    });
  const one = named[0] ?? (ref === undefined ? rowHere(board) : resolveRow(board, ref));
  if (!one) throw new Misuse('Name the rivals to compare.', { hint: 'See the tasks with: ad ls' });
  const id = one.task?.rivals?.id;
  if (id) return board.rows.filter(({ task }) => task?.rivals?.id === id);
  throw new Failure(`${one.label} has no rivals.`, { hint: 'Rivals are made with: ad new --tries 3' });
}

async function sizeOf(
  context: Context,
  ref: string | undefined,
): Promise<Pick<Rival, 'files' | 'added' | 'removed'>> {
  const files = ref ? await changedFiles(context, { ref }) : [];
  const sum = (side: 'added' | 'removed') => files.reduce((total, file) => total + (file[side] ?? 0), 0);
  return { files: files.length, added: sum('added'), removed: sum('removed') };
}

/** Without the time in which it waited for the user. */
function secondsAtWork(events: LogEvent[]): number | null {
  const states = events.filter(({ type }) => type === 'state');
  const spans = states.map(({ state, time }, at) => {
    const next = states[at + 1]?.time;
    return state === 'running' ? (next ? Date.parse(next) : Date.now()) - Date.parse(time) : 0;
  });
  return states.length > 0 ? Math.round(spans.reduce((sum, ms) => sum + ms, 0) / 1000) : null;
}
