import { isAncestor, treeOf } from './branches.ts';
import { askGit, git } from './run.ts';
import { scratchCommit } from './snapshot.ts';

/** The tree that merging two commits would give; nothing if they conflict. Touches no checkout. */
export async function mergedTree(cwd: string, ours: string, theirs: string): Promise<string | undefined> {
  return askGit(cwd, ['merge-tree', '--write-tree', '--no-messages', ours, theirs]);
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
