import { loadProject } from '../../config/load.ts';
import type { Settings } from '../../config/schema.ts';
import { messageOf } from '../../errors.ts';
import type { Session } from '../../sessions/record.ts';
import { log } from '../log.ts';
import type { Surroundings } from '../notifications/notify.ts';

/** The budget that a session is under, if any: the user's, overridden by its task's repository. */
export async function budgetOf(
  session: Session,
  { tasks, settings }: Surroundings,
): Promise<Settings['budget']> {
  const task = tasks.find(({ id }) => id === session.task_id);
  const project = task && (await loadProject(task.repository, log).catch((error) => log(messageOf(error))));
  const { budget } = project ? project.settings : settings;
  return budget?.session_usd || budget?.day_usd ? budget : undefined;
}
