import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { repositoryPath } from '../../git/repository.ts';
import { readText } from '../../host/files.ts';
import { statePath } from '../../store/paths.ts';
import type { Task } from '../record.ts';

/** Its checkpoints and what has been reviewed. They stay in place while the task is removed, until it is erased. */
export function checkpointPath({ repository, id }: Task, ...path: string[]): string {
  return repositoryPath(repository, 'checkpoints', id, ...path);
}

/** The commits and staged files of its checkpoints. */
export const objectsOf = (task: Task): string => checkpointPath(task, 'objects');

/** The hook finds it from `$AD_WORKTREE`, for a prompt that is typed in the pane. */
const notePath = ({ directory }: Task): string => join(statePath('notes'), `${directory}.note`);

/** What its agent is to be told along with the next message. */
export function noteForAgent(task: Task): string {
  return readText(notePath(task)) ?? '';
}

export function leaveNote(task: Task, text: string): void {
  mkdirSync(dirname(notePath(task)), { recursive: true, mode: 0o700 });
  appendFileSync(notePath(task), text);
}

export function dropNote(task: Task): void {
  rmSync(notePath(task), { force: true });
}
