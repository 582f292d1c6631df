import type { Project } from '../../config/load.ts';
import { headsRef, resolveCommit } from '../../git/branches.ts';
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
