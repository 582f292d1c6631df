import { Failure } from '../../errors.ts';
import { caller } from '../../host/caller.ts';
import { adapterOf } from '../../sessions/adapter-of.ts';
import { loadSessions } from '../../sessions/current.ts';
import { isAlive, type Session } from '../../sessions/record.ts';
import { readLog } from '../../store/log.ts';
import { DAY_MS } from '../../text/age.ts';
import { currentPane, isCurrentPane } from '../../tmux/here.ts';
import { loadTasks, type Task } from '../record.ts';

/** An agent may share out its work, and so may those that it has started, but no further. */
const DEEPEST = 2;
const MOST_IN_A_DAY = 30;

/** Nothing unless the caller is an agent. */
export async function makerOfTasks(): Promise<Task['made_by']> {
  const { AD_LAUNCH } = caller().env;
  if (!AD_LAUNCH && !currentPane()) return undefined;
  const tasks = loadTasks(() => {});
  const isCaller = (session: Session) =>
    isAlive(session) &&
    !adapterOf(session)?.plain &&
    (session.launch_id === AD_LAUNCH || isCurrentPane(session.tmux_server, session.tmux_pane_id));
  const agent = (await loadSessions(tasks, () => {})).find(isCaller);
  if (!agent) return undefined;
  const { root = agent.task_id ?? agent.session_id, depth = 0 } =
    tasks.find(({ id }) => id === agent.task_id)?.made_by ?? {};
  return { root, depth: depth + 1 };
}

/** Agents that start agents could otherwise go on without end, at the user's cost. */
export function requireWithinBounds({ root, depth }: NonNullable<Task['made_by']>, amount: number): void {
  const refusal = { code: 'too_many', hint: 'Do the work yourself, or ask the user to start it.' };
  if (depth > DEEPEST)
    throw new Failure(
      'This agent was started by one that an agent had started, so it may start no task.',
      refusal,
    );
  const recent = readLog().filter(
    ({ made_by, time }) => made_by === root && Date.now() - Date.parse(time) < DAY_MS,
  );
  const made = new Set(recent.map(({ task_id }) => task_id)).size;
  if (made + amount > MOST_IN_A_DAY)
    throw new Failure(
      `An agent, with those that it has started, may make ${MOST_IN_A_DAY} tasks in a day. That is ${made} so far, and this would add ${amount}.`,
      refusal,
    );
}
