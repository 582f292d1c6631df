import { hasCode } from '../errors.ts';
import type { Session } from '../sessions/record.ts';
import { isDialog } from '../sessions/states.ts';
import { appendToLog } from '../store/log.ts';
import type { Task } from './record.ts';

type Happening =
  | { type: 'created' | 'queued' | 'removed' | 'restored' | 'parked' | 'continued' }
  | { type: 'stuck'; reason: string }
  | { type: 'renamed'; from: string }
  | { type: 'moved'; from: string | null; to: string | null }
  | { type: 'state'; state: string; reason: string | null; session_id: string }
  | { type: 'turn'; turn: number; outcome: string; session_id: string }
  | { type: 'tested'; passed: boolean; tree: string; log: string | null }
  | { type: 'handed_back'; reason: string }
  | { type: 'landing'; step: string; reason: string | null }
  | { type: 'rebased'; base: string; commit: string }
  | { type: 'rewound'; turn: number; commit: string }
  | { type: 'landed'; commit: string | null };

/** What has happened stands even where it cannot be written down, as on a full disk or in an agent's sandbox. */
export function logEvent(task: Task | undefined, { type, ...fields }: Happening): void {
  const about = { task: task?.name ?? null, task_id: task?.id ?? null, repo: task?.repository.name ?? null };
  const maker = type === 'created' || type === 'queued' ? { made_by: task?.made_by?.root } : {};
  try {
    appendToLog({ time: new Date().toISOString(), type, ...about, ...maker, ...fields });
  } catch (error) {
    if (!hasCode(error, 'ENOSPC', 'EDQUOT', 'EROFS', 'EACCES', 'EPERM')) throw error;
  }
}

/** Turns are numbered over all of a task's sessions. */
export function logChange(
  before: Session | undefined,
  after: Session,
  tasks: Task[],
  sessions: Session[],
): void {
  const { session_id, state, reason, outcome, task_id } = after;
  const task = tasks.find(({ id }) => id === task_id);
  // The probe of ad doctor, and an agent's last words after its task has gone, are nobody's news.
  if (!task && (task_id || !after.tmux_pane_id)) return;
  if (state !== before?.state || (isDialog(state) && after.since !== before.since))
    logEvent(task, { type: 'state', state, reason, session_id });
  if (after.turns <= (before?.turns ?? 0)) return;
  const counted = task ? sessions.filter((each) => each.task_id === task_id) : [after];
  logEvent(task, {
    type: 'turn',
    turn: counted.reduce((sum, { turns }) => sum + turns, 0),
    outcome: outcome ?? (state === 'error' ? 'failed' : 'interrupted'),
    session_id,
  });
}
