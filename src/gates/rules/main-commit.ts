import type { Project } from '../../config/load.ts';
import { PROJECT_FILE } from '../../config/load.ts';
import { headsRef, resolveCommit } from '../../git/branches.ts';
import { git } from '../../git/run.ts';
import { caller } from '../../host/caller.ts';
import { isProtected } from '../protected.ts';
import type { Verdict } from '../verdict.ts';

/** No commit on a protected branch, except its very first. */
export async function judgeMainCommit(
  project: Project,
  branch: string | undefined,
): Promise<Verdict | undefined> {
  if (!branch || project.settings.gates?.main_commit === false || !(await isProtected(project, branch))) {
    return undefined;
  }
  if (!(await resolveCommit(project.repository.commonDir, headsRef(branch)))) return undefined;
  return {
    gate: 'main-commit',
    decision: 'deny',
    message: `Commits on ${branch} are not allowed.`,
    hint: 'Take your changes to a branch and commit there: git switch -c feat/<name>',
  };
}

/** Whether a person, and no agent, has changed only the settings file. It counts even before it is committed. */
export async function isUsersSettings(cwd: string, from: string, to: string): Promise<boolean> {
  if (caller().env.AD_LAUNCH) return false;
  return (await git(cwd, ['diff-tree', '-r', '--name-only', from, to])) === PROJECT_FILE;
}
