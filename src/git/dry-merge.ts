import { Failure } from '../errors.ts';
import { entries, tryGit } from './run.ts';
import type { Scratch } from './snapshot.ts';

export interface DryMerge {
  tree: string;
  conflicts: string[];
}

/** What merging two commits would give. It is written to the scratch store, if there is one. */
export async function dryMerge(
  cwd: string,
  ours: string,
  theirs: string,
  scratch?: Scratch,
): Promise<DryMerge> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, theirs];
  const { code, stdout, stderr } = await tryGit(cwd, args, { env: scratch?.env });
  const [tree, ...paths] = entries(stdout);
  if (!tree) throw new Failure(`git merge-tree failed: ${stderr.trim()}`);
  // git moves a file out of a folder's way by adding the commit to its name.
  const conflicts = [...new Set(paths.map((path) => path.replace(new RegExp(`~(${ours}|${theirs})$`), '')))];
  // A folder that was renamed to several places is a conflict of no one file.
  return { tree, conflicts: code !== 0 && conflicts.length === 0 ? ['.'] : conflicts };
}
