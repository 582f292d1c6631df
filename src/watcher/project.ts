import { loadProject, type Project } from '../config/load.ts';
import { messageOf } from '../errors.ts';
import type { Task } from '../tasks/record.ts';
import { log } from './log.ts';

/** Nothing where there is no task or its settings are broken, and then the user's own stand. */
export async function projectOf(task: Task | undefined): Promise<Project | undefined> {
  return task && loadProject(task.repository, log).catch((error) => void log(messageOf(error)));
}
