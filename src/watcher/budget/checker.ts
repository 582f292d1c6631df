import { messageOf } from '../../errors.ts';
import { shipped } from '../../host/installation.ts';
import { capture } from '../../host/run.ts';
import type { Delivery } from '../../sessions/inbox/inbox.ts';
import type { Session } from '../../sessions/record.ts';
import { log } from '../log.ts';
import type { Surroundings } from '../notifications/notify.ts';
import { budgetOf } from './limits.ts';

const TIMEOUT_MS = 5 * 60_000;

/** Has budgets checked after each turn, by another process, so that the watcher reads no transcript. */
export class BudgetChecker {
  private readonly due = new Map<string, Session>();
  private checking = false;

  /** A turn also ends by an interruption, a failure or an exit. */
  notice({ event }: Delivery, before: Session | undefined, after: Session): void {
    const hasEnded =
      event.type === 'turn_ended' || (before?.phase === 'in_turn' && after.phase !== 'in_turn');
    if (after.conversation && (hasEnded || (after.ended && !before?.ended)))
      this.due.set(after.session_id, after);
  }

  /** Never throws, and is not waited for. Turns that end meanwhile share the next process. */
  async check(surroundings: Surroundings): Promise<void> {
    if (this.checking) return;
    this.checking = true;
    while (this.due.size > 0) {
      const sessions = [...this.due.values()];
      this.due.clear();
      await checkApart(sessions, surroundings).catch((error) =>
        log(`Could not check the budget: ${messageOf(error)}`),
      );
    }
    this.checking = false;
  }
}

async function checkApart(sessions: Session[], surroundings: Surroundings): Promise<void> {
  const ids: string[] = [];
  for (const session of sessions) if (await budgetOf(session, surroundings)) ids.push(session.session_id);
  if (ids.length === 0) return;
  const args = [shipped('bin', 'ad.cjs'), 'budget', ids.join(' '), ...surroundings.sockets];
  const { code, stderr } = await capture(process.execPath, args, { timeout: TIMEOUT_MS });
  if (code !== 0) throw new Error(stderr || `exit code ${code}`);
}
