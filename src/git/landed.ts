import { Failure } from '../errors.ts';
import { isAncestor, treeOf } from './branches.ts';
import { dryMerge } from './dry-merge.ts';
import { askGit, git } from './run.ts';
import { scratchCommit } from './snapshot.ts';

/** The tree that merging two commits would give; nothing if they conflict. Touches no checkout. */
export async function mergedTree(cwd: string, ours: string, theirs: string): Promise<string | undefined> {
  const result = await dryMerge(cwd, ours, theirs).catch((error) => {
    if (!(error instanceof Failure)) throw error;
  });
  return result?.conflicts.length === 0 ? result.tree : undefined;
}

/** Whether `base` holds the work of `tip`: merged, rebased or squashed. Each test catches what the others miss. */
export async function hasLanded(cwd: string, tip: string, base: string): Promise<boolean> {
  if (await isAncestor(cwd, tip, base)) return true;
  const fork = await askGit(cwd, ['merge-base', base, tip]);
  if (!fork) return false;
  const tree = await treeOf(cwd, tip);
  // Commits that cancel out would pass for landed below, though the base never had them.
  if (tree === (await treeOf(cwd, fork))) return false;
  if ((await mergedTree(cwd, base, tip)) === (await treeOf(cwd, base))) return true;
  const holdsEach = async (commit: string) => !/^\+/m.test(await git(cwd, ['cherry', base, commit]));
  const hasMerges = Boolean(await git(cwd, ['rev-list', '--merges', '-1', `${base}..${tip}`]));
  if (!hasMerges && (await holdsEach(tip))) return true;
  return holdsEach(await scratchCommit(cwd, tree, [fork], 'squashed'));
}
