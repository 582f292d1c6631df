import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { testCommand } from '../../config/commands.ts';
import type { Project } from '../../config/load.ts';
import { hasPassed } from '../../gates/tests/passes.ts';
import { operationInProgress } from '../../git/worktrees.ts';
import { isAlive, type Session } from '../../sessions/record.ts';
import { busySession } from '../busy.ts';
import { mergeOf, type Survey, type Work } from './work.ts';

/** Why a task is not ready to land; nothing if it is. */
export async function obstacleTo(
  work: Work,
  project: Project,
  sessions: Session[],
  survey: Survey,
): Promise<string | undefined> {
  const { task, tip, base } = work;
  const hasFailed = (each: Session) => each.task_id === task.id && isAlive(each) && each.state === 'error';
  if (busySession(task, sessions)) return 'its agent is not idle';
  if (sessions.some(hasFailed)) return 'its last turn failed';
  if (work.operation) return `a ${work.operation} is in progress`;
  if (work.dirty) return 'it has uncommitted work';
  if (!tip) return `its worktree is not on ${task.branch}`;
  if (work.ahead === 0) return 'it has no commits to land';
  const result = work.behind > 0 ? await mergeOf(base, work, survey) : { tree: tip.tree, conflicts: [] };
  if (result.conflicts.length > 0) return `it conflicts with ${task.base}`;
  if (result.tree === base.tree) return `${task.base} has all its changes`;
  const present = existsSync(join(task.directory, '.git'));
  const test = await testCommand(project, present ? task.directory : undefined);
  if (!test) return 'there is no test command for it to pass';
  if (![tip.tree, result.tree].some((tree) => hasPassed(task.repository, tree, test.command)))
    return 'its tree has no recorded pass, which "ad test" would give it';
  const operation = present ? await operationInProgress(task.directory) : undefined;
  return operation && `a ${operation} is in progress`;
}
