import type { Project } from '../config/load.ts';
import { headsRef } from '../git/branches.ts';
import { git } from '../git/run.ts';

const ALWAYS = ['main', 'master'];

/** In the setting, `*` stands for any run of characters. */
export async function isProtected(
  { settings, defaultBranch }: Project,
  branch: string | undefined,
): Promise<boolean> {
  if (branch === undefined) return false;
  const patterns = settings.gates?.protected;
  if (!patterns) return ALWAYS.includes(branch) || branch === defaultBranch;
  const asExpression = (pattern: string) =>
    pattern.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replaceAll('*', '.*');
  return patterns.some((pattern) => new RegExp(`^${asExpression(pattern)}$`).test(branch));
}

/** The tips of a branch on its remotes. What they hold has been let in already. */
export async function upstreamTips(cwd: string, branch: string): Promise<string[]> {
  const tracked = await git(cwd, ['for-each-ref', '--format=%(upstream)', headsRef(branch)]);
  const refs = [`refs/remotes/*/${branch}`, ...(tracked.startsWith('refs/remotes/') ? [tracked] : [])];
  return (await git(cwd, ['for-each-ref', '--format=%(objectname)', ...refs])).split('\n').filter(Boolean);
}

/** Whether `tips` hold every one of the commits. */
export async function holdAll(cwd: string, tips: string[], commits: string[]): Promise<boolean> {
  return !(await git(cwd, ['rev-list', '-1', ...commits, '--not', ...tips, '--']));
}
