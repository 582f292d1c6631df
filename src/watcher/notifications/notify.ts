import { existsSync } from 'node:fs';
import { buildRows } from '../../board/rows.ts';
import { notificationCommand } from '../../config/commands.ts';
import { loadProject, type Project } from '../../config/load.ts';
import type { Settings } from '../../config/schema.ts';
import { untrusted } from '../../config/trust.ts';
import { messageOf } from '../../errors.ts';
import type { Session } from '../../sessions/record.ts';
import type { Task } from '../../tasks/record.ts';
import { log } from '../log.ts';
import { deliver } from './deliver.ts';
import { type Notice, noticeOf } from './notice.ts';

export interface Surroundings {
  tasks: Task[];
  settings: Settings;
  sockets: string[];
}

/** Tells the user of a session's wait, or of what `word` says. Never throws, and is not waited for. */
export async function notify(session: Session, surroundings: Surroundings, word = noticeOf): Promise<void> {
  const row = buildRows(surroundings.tasks, [session], { all: true }).find(
    (each) => each.session === session,
  );
  if (row) await notifyOfTask(row.task, word(session, row.label), surroundings, session.directory);
}

export async function notifyOfTask(
  task: Task | undefined,
  notice: Notice,
  { settings, sockets }: Surroundings,
  place: string | null | undefined = task?.directory,
): Promise<void> {
  try {
    const { enabled = true, sound = true, command } = await preferences(task, settings);
    const directory = place && existsSync(place) ? place : undefined;
    if (enabled) await deliver(notice, { command, sound, directory, sockets });
  } catch (error) {
    log(`Could not notify: ${messageOf(error)}`);
  }
}

/** A repository's own command counts only once it is trusted. */
async function preferences(
  task: Task | undefined,
  user: Settings,
): Promise<NonNullable<Settings['notifications']>> {
  const project = await projectOf(task);
  if (!project) return user.notifications ?? {};
  const isTrusted = untrusted(project.repository, notificationCommand(project)).length === 0;
  return { ...project.settings.notifications, ...(!isTrusted && { command: user.notifications?.command }) };
}

/** Nothing where there is no task or its settings are broken, and then the user's own stand. */
export async function projectOf(task: Task | undefined): Promise<Project | undefined> {
  return task && loadProject(task.repository, log).catch((error) => void log(messageOf(error)));
}
