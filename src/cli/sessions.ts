import { loadBoard } from '../board/load.ts';
import { withLastAgent } from '../board/revive.ts';
import { buildRows, type Row } from '../board/rows.ts';
import { Failure } from '../errors.ts';
import { type Outcome, outcomeOf, worstExitCode } from '../sessions/control/outcome.ts';
import type { Session } from '../sessions/record.ts';
import { isSetupFailure } from '../sessions/setup-failure.ts';
import { sessionsNow } from '../tasks/busy.ts';
import { oneLine } from '../text/plain.ts';
import { print, warn } from './output.ts';
import { requireRow } from './refs.ts';

/** The row that a reference means, on a fresh look at the evidence. */
export async function currentRow(ref: string | undefined): Promise<Row> {
  const board = await loadBoard(warn, { inspect: true });
  const sessions = board.sessions.filter((session) => !isSetupFailure(session) || session.session_id === ref);
  return requireRow({ ...board, sessions, rows: buildRows(board.tasks, sessions) }, ref);
}

/** The same for a command that starts an agent again. A session that is named by its id is meant itself. */
export async function rowToRevive(ref: string | undefined): Promise<Row> {
  const row = await currentRow(ref);
  return ref && row.session?.session_id.startsWith(ref) ? row : withLastAgent(row, await sessionsNow());
}

export async function requireSession(ref: string | undefined): Promise<Row & { session: Session }> {
  const row = await currentRow(ref);
  if (row.session) return { ...row, session: row.session };
  throw new Failure(`${row.label} has no session.`, { hint: `Start one with: ad restart ${row.name}` });
}

/** Prints how each wait ended, and sets the exit code to the worst. */
export function tellOutcomes(results: { label: string; session: Session | undefined }[]): void {
  const outcomes: Outcome[] = [];
  for (const { label, session } of results) {
    const outcome = outcomeOf(session);
    const reason = session?.reason && session.reason !== outcome ? `: ${oneLine(session.reason)}` : '';
    print(`${label} ${outcome}${reason}`);
    outcomes.push(outcome);
  }
  process.exitCode = worstExitCode(outcomes);
}
