import type { Project } from '../config/load.ts';
import { knownDefaultBranch } from '../git/branches.ts';

const ALWAYS = ['main', 'master'];

/** In the setting, `*` stands for any run of characters. */
export async function isProtected(
  { settings, repository }: Project,
  branch: string | undefined,
): Promise<boolean> {
  if (branch === undefined) return false;
  const patterns = settings.gates?.protected;
  if (!patterns) return ALWAYS.includes(branch) || branch === (await knownDefaultBranch(repository));
  const asExpression = (pattern: string) =>
    pattern.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replaceAll('*', '.*');
  return patterns.some((pattern) => new RegExp(`^${asExpression(pattern)}$`).test(branch));
}
