import * as z from 'zod/mini';
import { FALLBACK } from '../agents/registry.ts';
import { requireTask } from '../board/resolve.ts';
import { Failure } from '../errors.ts';
import { adapterOf } from '../sessions/adapter-of.ts';
import { submit } from '../sessions/control/control.ts';
import { isAlive } from '../sessions/record.ts';
import { brief } from '../sessions/rules/change.ts';
import { isDialog } from '../sessions/states.ts';
import { logEvent } from '../tasks/log.ts';
import type { Task } from '../tasks/record.ts';
import { isCurrentPane } from '../tmux/here.ts';
import { refSchema, useCase } from './context.ts';
import { findRow, named, namesOf } from './refs.ts';

const input = z.object({ ref: refSchema, message: z.string(), details: z.array(z.string()) });

/** Tells a task's agent why its work did not land. Fails with the reason if it cannot. */
export const handBack = useCase(
  { input, result: z.object(named) },
  async (context, { ref, message, details }) => {
    const row = await findRow(context, ref);
    const [task, agent] = [requireTask(row), row.session];
    // A shell would run the text as commands.
    if (!agent || !isAlive(agent) || adapterOf(agent)?.plain) throw new Failure('No agent is running in it.');
    if (isCurrentPane(agent.tmux_server, agent.tmux_pane_id))
      throw new Failure('Its agent is the one that ran this command.');
    if (isDialog(agent.state)) throw new Failure('Its agent has a dialog open, which the text would answer.');

    const lines = [
      `Your work could not land on ${task.base}. ${message}`,
      ...details.map((detail) => `  ${detail}`),
      '',
      `Rebase onto ${task.base} in your worktree, fix this, commit, and check the result with: ad test`,
    ];
    await submit(agent, lines.join('\n'));
    logEvent(task, { type: 'handed_back', reason: brief(message) });
    return namesOf(row);
  },
);

/** What to tell the user of a failure that the task's agent could mend. */
export function handBackHint({ agent, name }: Task, { fault }: Failure): string | undefined {
  const canMend = fault === 'task' && agent !== FALLBACK.name;
  return canMend ? `To have its agent mend that: ad merge ${name} --handback` : undefined;
}
