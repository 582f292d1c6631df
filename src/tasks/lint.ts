import type { Project } from '../config/load.ts';
import { judgeMessage } from '../gates/rules/commit-lint.ts';
import { enforce } from '../gates/verdict.ts';
import type { Task } from './record.ts';

/** Refuses the first of a task's commit messages that breaks the rules. */
export async function lintMessages(
  project: Project,
  { directory, base }: Task,
  messages: string[],
): Promise<void> {
  for (const message of messages) {
    const verdict = await judgeMessage(project, message.trim());
    const hint = `Reword it in ${directory} with: git rebase -i ${base}\n${verdict?.hint}`;
    // Its warnings were shown when it was committed.
    enforce(verdict && { ...verdict, hint }, () => {});
  }
}
