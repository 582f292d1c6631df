import { Failure } from '../errors.ts';
import { adapterOf } from '../sessions/adapter-of.ts';
import { send } from '../sessions/control/control.ts';
import { isAlive } from '../sessions/record.ts';
import { isDialog } from '../sessions/states.ts';
import type { Warn } from '../store/read.ts';
import type { Task } from '../tasks/record.ts';
import { isCurrentPane } from '../tmux/here.ts';
import { loadBoard } from './load.ts';

/** Tells a task's agent why its work did not land. Fails with the reason if it cannot. */
export async function handBack(task: Task, failure: Failure, warn: Warn): Promise<void> {
  const { sessions } = await loadBoard(warn, { inspect: true });
  const [agent] = sessions
    // A shell would run the text as commands.
    .filter((session) => session.task_id === task.id && isAlive(session) && !adapterOf(session)?.plain)
    .sort((a, b) => b.since.localeCompare(a.since));
  if (!agent) throw new Failure('No agent is running in it.');
  if (isCurrentPane(agent.tmux_server, agent.tmux_pane_id))
    throw new Failure('Its agent is the one that ran this command.');
  if (isDialog(agent.state)) throw new Failure('Its agent has a dialog open, which the text would answer.');
  const lines = [
    `Your work could not land on ${task.base}. ${failure.message}`,
    ...failure.details.map((detail) => `  ${detail}`),
    '',
    `Rebase onto ${task.base} in your worktree, fix this, commit, and check the result with: ad test`,
  ];
  await send(agent, lines.join('\n'));
}
