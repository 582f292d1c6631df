import type { Settings } from '../../config/schema.ts';
import { messageOf } from '../../errors.ts';
import { shipped } from '../../host/installation.ts';
import { capture } from '../../host/run.ts';
import type { Delivery } from '../../sessions/inbox/inbox.ts';
import type { Session } from '../../sessions/record.ts';
import { log } from '../log.ts';
import { projectOf, type Surroundings } from '../notifications/notify.ts';

/** The budget that a session is under, if any: the user's, overridden by its task's repository. */
export async function budgetOf(
  session: Session,
  { tasks, settings }: Surroundings,
): Promise<Settings['budget']> {
  const task = tasks.find(({ id }) => id === session.task_id);
  const project = await projectOf(task);
  const { budget } = project ? project.settings : settings;
  return budget?.session_usd || budget?.day_usd ? budget : undefined;
}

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
