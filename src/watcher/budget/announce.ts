import { loadExpenses } from '../../board/cost.ts';
import { dollars } from '../../board/cost-table.ts';
import { loadBoard } from '../../board/load.ts';
import { loadUserSettings } from '../../config/load.ts';
import { claimOverrun, type Overrun, overrunsOf } from '../../sessions/cost/budget.ts';
import { oneLine } from '../../text/plain.ts';
import { log } from '../log.ts';
import type { Notice } from '../notifications/notice.ts';
import { notify } from '../notifications/notify.ts';
import { budgetOf } from './checker.ts';

/** Tells the user of each budget that these sessions have newly passed. */
export async function announceOverruns(ids: string[], sockets: string[]): Promise<void> {
  const board = await loadBoard(log);
  const expenses = loadExpenses(board, log);
  const surroundings = { tasks: board.tasks, settings: loadUserSettings(log), sockets };
  for (const session of board.sessions.filter(({ session_id }) => ids.includes(session_id))) {
    const budget = await budgetOf(session, surroundings);
    for (const overrun of overrunsOf(expenses, session.session_id, budget, Date.now())) {
      if (await claimOverrun(overrun, log))
        await notify(session, surroundings, (_, label) => noticeOf(overrun, oneLine(label)));
    }
  }
}

function noticeOf({ scope, limit, spent }: Overrun, name: string): Notice {
  return {
    name,
    state: 'budget',
    title: scope === 'day' ? "Today's budget is passed" : `${name} has passed its budget`,
    reason: `${dollars(spent)} spent of ${dollars(limit)}`,
    urgent: true,
  };
}
