import * as z from 'zod/mini';
import type { Settings } from '../../config/schema.ts';
import { withLock } from '../../store/lock.ts';
import { statePath } from '../../store/paths.ts';
import { loadRecord, type Warn } from '../../store/read.ts';
import { saveRecord } from '../../store/write.ts';
import { dayOf } from './days.ts';
import { type Expense, totalOf } from './totals.ts';

const MARKS_KEPT = 1000;

const toldSchema = z.object({ schema_version: z.literal(1), told: z.array(z.string()) });

export interface Overrun {
  scope: 'session' | 'day';
  /** The session's id, or the date. */
  subject: string;
  limit: number;
  spent: number;
}

export function overrunsOf(
  expenses: Expense[],
  session: string,
  budget: Settings['budget'],
  now: number,
): Overrun[] {
  const today = dayOf(now);
  const check = (scope: Overrun['scope'], subject: string, counts: (expense: Expense) => boolean) => {
    const limit = budget?.[`${scope}_usd`];
    if (limit === undefined) return [];
    const spent = totalOf(expenses.filter(counts)).cost_usd ?? 0;
    return spent > limit ? [{ scope, subject, limit, spent }] : [];
  };
  return [
    ...check('session', session, ({ account }) => account.session_id === session),
    ...check('day', today, ({ charge }) => dayOf(charge.at) === today),
  ];
}

/** Marks an overrun as told, and says whether it is news. One of a limit that has been changed is. */
export function claimOverrun({ scope, subject, limit }: Overrun, warn: Warn): Promise<boolean> {
  const [path, mark] = [statePath('budget.json'), `${scope} ${subject} ${limit}`];
  return withLock('budget', async () => {
    const told = loadRecord(path, toldSchema, warn)?.told ?? [];
    if (told.includes(mark)) return false;
    const record = { schema_version: 1, told: [...told, mark].slice(-MARKS_KEPT) };
    saveRecord(path, record);
    return true;
  });
}
