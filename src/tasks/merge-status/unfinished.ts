import { adapterOf } from '../../sessions/adapter-of.ts';
import { CUT_SHORT, isAlive, isCutShort, type Session } from '../../sessions/record.ts';
import { readLog } from '../../store/log.ts';
import { busySession } from '../busy.ts';
import { loadTasks, type Task } from '../record.ts';
import { hasUnsentComments } from '../review/comments.ts';

/** Why a task's work may not be meant to land as it is, whatever git and the tests say. */
export function whyUnfinished(task: Task, sessions: Session[], hasWork: boolean): string | undefined {
  const own = sessions.filter(({ task_id }) => task_id === task.id);
  if (task.beaten_by) return `its rival ${task.beaten_by} has landed`;
  if (busySession(task, own)) return 'its agent is not idle';
  if (own.some((each) => isAlive(each) && each.state === 'error')) return 'its last turn failed';
  if (!hasWork) return undefined;
  const halfDone = whyHalfDone(task, own);
  if (halfDone) return halfDone;
  if (task.auto?.step === 'stopped') return 'its automatic landing is stuck';
  if (task.parked && !own.some(isAlive)) return 'it is parked';
  if (hasUnsentComments(task)) return 'it has comments that are not sent';
  return undefined;
}

/** What the next prompt would put an end to, whatever that asks for. */
export function whyHalfDone(task: Task, sessions: Session[]): string | undefined {
  const agents = sessions.filter((each) => each.task_id === task.id && !adapterOf(each)?.plain);
  if (isCutShort(agents, task.auto?.asked_at, task.rewound_to_cut_at)) return CUT_SHORT;
  if (task.fork_of && !agents.some(({ asked_at }) => asked_at))
    return `it is a fork of ${task.fork_of}, and has had no turn of its own`;
  return undefined;
}

/** A former parent that is back is for the commits to tell of. */
export function isOnDroppedWork({ former_parents = [], landed }: Task): boolean {
  if (former_parents.length === 0 || landed) return false;
  const landings = readLog().flatMap(({ type, task_id }) => (type === 'landed' ? [task_id] : []));
  const known = new Set([...landings, ...loadTasks(() => {}).map(({ id }) => id)]);
  return former_parents.some((id) => !known.has(id));
}
