import type { Settings } from '../../config/schema.ts';
import type { Session } from '../../sessions/record.ts';
import type { Surroundings } from '../notifications/notify.ts';
import { projectOf } from '../project.ts';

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
