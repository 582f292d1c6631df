import { isAncestor, treeOf } from './branches.ts';
import { type CommitPair, type DryMerge, dryMerge, dryMerges } from './dry-merge.ts';
import { askGit, entries, git } from './run.ts';
import { type Scratch, scratchCommit } from './snapshot.ts';

/** The work up to `tip` went onto the base as `commit`. */
export interface Landing {
  tip: string;
  commit: string;
}

export interface WorkMerge extends DryMerge {
  /** The commits that this lacks are the ones that have not landed. */
  upstream: string;
}

const MOST_TRIES = 500;
const MOST_PATHS = 100;

/**
 * What merging `tip` into `base` would give. Work that the base got by a squash, a rebase or a cherry-pick
 * counts as merged, so that it cannot conflict with itself.
 */
export async function mergeWork(
  cwd: string,
  base: string,
  tip: string,
  { earlier, scratch }: { earlier?: Landing; scratch?: Scratch } = {},
): Promise<WorkMerge> {
  const mergeAfter = (landed: string | undefined) => mergeAsIfMerged(cwd, base, landed, tip, scratch);
  const stillCounts =
    earlier && (await isAncestor(cwd, earlier.tip, tip, scratch)) && (await stillHolds(cwd, base, earlier));
  const known = stillCounts ? earlier.tip : undefined;
  if (known && known !== tip && (await isReverted(cwd, base, known, scratch))) return mergeAfter(undefined);
  const merge = await mergeAfter(known === tip ? undefined : known);
  if (merge.conflicts.length > 0) {
    const landed =
      known === tip ? tip : await lastCommitHeld(cwd, base, tip, merge.conflicts, { known, scratch });
    return landed ? mergeAfter(landed) : merge;
  }
  if (known && known !== tip) return merge;
  // A merge would put back what the base has since deleted of landed work. Only after a revert is that wanted.
  const brought = entries(
    await git(cwd, ['diff-tree', '-r', '-z', '--name-only', base, merge.tree], { env: scratch?.env }),
  );
  const landed = brought.length > 0 && (known ?? (await commitHeldOnce(cwd, base, tip, brought, scratch)));
  return landed && !(await isReverted(cwd, base, landed, scratch)) ? mergeAfter(landed) : merge;
}

/** The same as `lastCommitHeld`, where the base has both got and lost something at the paths that a merge would change. */
async function commitHeldOnce(
  cwd: string,
  base: string,
  tip: string,
  brought: string[],
  scratch?: Scratch,
): Promise<string | undefined> {
  const twice = changedTwice(await changesIn(cwd, `${tip}..${base}`, brought.slice(0, MOST_PATHS), scratch));
  const paths = brought.filter((path) => twice.includes(path));
  return paths.length > 0 ? lastCommitHeld(cwd, base, tip, paths, { scratch }) : undefined;
}

/** Whether merging work that has landed would make every one of its changes again. */
async function isReverted(cwd: string, base: string, landed: string, scratch?: Scratch): Promise<boolean> {
  const sizeOf = (...range: string[]) =>
    git(cwd, ['diff', '--numstat', '--no-renames', ...range, '--'], { env: scratch?.env });
  const { tree, conflicts } = await dryMerge(cwd, base, landed, scratch);
  return conflicts.length === 0 && (await sizeOf(base, tree)) === (await sizeOf(`${base}...${landed}`));
}

/** Whether `tip` still has a landing that the base has since taken back whole, so that a merge would bring it again. */
export async function repeatsReverted(
  cwd: string,
  base: string,
  tip: string,
  earlier: Landing,
): Promise<boolean> {
  if (!(await isAncestor(cwd, earlier.tip, tip)) || !(await isAncestor(cwd, earlier.commit, base)))
    return false;
  const isNoChange = (await dryMerge(cwd, base, earlier.tip)).tree === (await treeOf(cwd, base));
  return !isNoChange && isReverted(cwd, base, earlier.tip);
}

function changedTwice(commits: { paths: string[] }[]): string[] {
  const seen = new Set<string>();
  return [
    ...new Set(commits.flatMap(({ paths }) => paths).filter((path) => seen.has(path) || !seen.add(path))),
  ];
}

/** Merges `tip` into `base` as if that had merged `landed`, whatever it has made of those changes. */
export async function mergeAsIfMerged(
  cwd: string,
  base: string,
  landed: string | undefined,
  tip: string,
  scratch?: Scratch,
): Promise<WorkMerge> {
  const upstream = landed
    ? await scratchCommit(cwd, `${base}^{tree}`, [base, landed], 'as if merged', scratch?.env)
    : base;
  return { ...(await dryMerge(cwd, upstream, tip, scratch)), upstream };
}

/** Whether a base has a landing still, or a copy of it, as after `git pull --rebase`. */
async function stillHolds(cwd: string, base: string, { tip, commit }: Landing): Promise<boolean> {
  return (await isAncestor(cwd, commit, base)) || hasLanded(cwd, tip, base);
}

/** Whether `base` holds the work of `tip`. The proof is by content: patch ids overlook white space. */
export async function hasLanded(cwd: string, tip: string, base: string, earlier?: Landing): Promise<boolean> {
  const fork = await askGit(cwd, ['merge-base', base, tip]);
  if (!fork || fork === tip) return fork === tip;
  const [own, ofFork, ofBase] = (
    await git(cwd, ['rev-parse', ...[tip, fork, base].map((each) => `${each}^{tree}`)])
  ).split('\n');
  // Commits that cancel out would pass for landed below, though the base never had them.
  if (own === ofFork && earlier?.tip !== tip) return false;
  const { tree, conflicts } = await mergeWork(cwd, base, tip, { earlier });
  if (conflicts.length > 0 || tree !== ofBase) return false;
  return (
    !(await rewritesLanding(cwd, base, tip, tree, earlier)) &&
    !(await commitTakenBack(cwd, base, tip, tree, earlier))
  );
}

/** Whether commits were amended after they landed, in a way that `merged`, the tree of a merge, would not show. */
export async function rewritesLanding(
  cwd: string,
  base: string,
  tip: string,
  merged: string,
  earlier: Landing | undefined,
): Promise<boolean> {
  if (!earlier || (await isAncestor(cwd, earlier.tip, tip)) || (await isAncestor(cwd, earlier.commit, tip)))
    return false;
  if (!(await stillHolds(cwd, base, earlier))) return false;
  const onTop = await scratchCommit(cwd, `${tip}^{tree}`, [earlier.tip], 'as if not amended');
  return (await mergeWork(cwd, base, onTop, { earlier })).tree !== merged;
}

/**
 * A commit whose changes the base has too, and of which later ones take something back.
 * A merge sees only the sum of a task's commits, so `merged`, its tree, keeps that.
 */
export async function commitTakenBack(
  cwd: string,
  base: string,
  tip: string,
  merged: string,
  earlier: Landing | undefined,
): Promise<string | undefined> {
  const known = earlier?.tip;
  if (known === tip) return undefined;
  const own = await changesIn(cwd, `${base}..${tip}`, []);
  const [seen, again] = [new Set(own.flatMap(({ paths }) => paths)), changedTwice(own)];
  if (again.length === 0) return undefined;
  const ofBase = await changesIn(cwd, `${tip}..${base}`, again.slice(0, MOST_PATHS));
  const landings = ofBase.filter(({ paths }) => paths.every((path) => seen.has(path)));
  if (landings.length === 0) return undefined;
  let knownAt = own.findIndex(({ hash }) => hash === known);
  if (earlier && knownAt > 0 && !(await stillHolds(cwd, base, earlier))) {
    // The base has lost that landing, and may have an amended one in its place.
    const touched = again.filter((path) => landings.some(({ paths }) => paths.includes(path)));
    const { tree, conflicts } = await mergeAsIfMerged(cwd, base, earlier.tip, tip);
    const differing = entries(await git(cwd, ['diff-tree', '-r', '-z', '--name-only', tree, merged]));
    if ([...conflicts, ...differing].some((path) => touched.includes(path))) return earlier.tip;
    knownAt = -1;
  }
  const tries = own
    .slice(1, knownAt < 0 ? undefined : knownAt)
    .flatMap(({ hash }) => landings.map((landing) => ({ hash, landing })))
    .slice(0, MOST_TRIES);
  const pairs = tries.flatMap(({ hash, landing }): CommitPair[] => [
    [`${landing.hash}^`, hash],
    [base, hash],
  ]);
  const [merges, baseTree] = await Promise.all([dryMerges(cwd, pairs), treeOf(cwd, base)]);
  const gives = (at: number, tree: string) => merges[at]?.conflicts.length === 0 && merges[at].tree === tree;
  // The base may have gone on to edit what it got.
  const isEdited = (at: number) => (merges[2 * at + 1]?.conflicts.length ?? 0) > 0;
  const held = tries.find(
    ({ landing }, at) => gives(2 * at, landing.tree) && (gives(2 * at + 1, baseTree) || isEdited(at)),
  );
  const asLanded = held && (await mergeWork(cwd, base, tip, { earlier: { tip: held.hash, commit: base } }));
  if (!asLanded || asLanded.tree === merged) return undefined;
  return asLanded.conflicts.length > 0 && isEdited(tries.indexOf(held)) ? undefined : held.hash;
}

/** The newest commit of `tip` to which the base, at some point, had nothing to add. */
async function lastCommitHeld(
  cwd: string,
  base: string,
  tip: string,
  conflicts: string[],
  { known, scratch }: { known?: string; scratch?: Scratch },
): Promise<string | undefined> {
  const [own, ofBase, baseTree] = await Promise.all([
    changesIn(cwd, `${base}..${tip}`, [], scratch),
    changesIn(cwd, `${tip}..${base}`, conflicts.slice(0, MOST_PATHS), scratch),
    treeOf(cwd, base),
  ]);
  const ownPaths = new Set(own.flatMap(({ paths }) => paths));
  // A commit that landed some of the work changed nothing else.
  const landings = ofBase.filter(({ paths }) => paths.every((path) => ownPaths.has(path)));
  const tries = own
    .flatMap(({ hash, paths }) =>
      [{ hash: base, tree: baseTree, paths }, ...landings]
        .filter((landing) => landing.paths.some((path) => paths.includes(path)))
        .map((landing) => ({ commit: hash, landing })),
    )
    .slice(0, MOST_TRIES);
  const pairs = tries.map(({ commit, landing }): CommitPair => [landing.hash, commit]);
  const merges = await dryMerges(cwd, pairs, scratch);
  const gives = (merge: DryMerge | undefined, tree: string) =>
    merge?.conflicts.length === 0 && merge.tree === tree;
  for (const { commit, landing } of tries.filter(({ landing }, at) => gives(merges[at], landing.tree))) {
    // A plain merge is blind to what a commit takes back of the work that is `known` to have landed.
    if (!known || gives(await mergeAsIfMerged(cwd, landing.hash, known, commit, scratch), landing.tree))
      return commit;
  }
  return undefined;
}

/** The commits of a range that touch one of the paths, newest first, each with all the paths that it changes. */
async function changesIn(
  cwd: string,
  range: string,
  paths: string[],
  scratch?: Scratch,
): Promise<{ hash: string; tree: string; paths: string[] }[]> {
  const output = await git(
    cwd,
    [
      ...['--literal-pathspecs', '-c', 'log.follow=false', 'log', '-z', '--no-merges', '--no-show-signature'],
      ...['--no-renames', '--name-only', '--full-diff', '--format=%x00%x00%H %T', range, '--', ...paths],
    ],
    { env: scratch?.env },
  );
  return output
    .split(/\0{2,}/)
    .filter(Boolean)
    .map((block) => {
      const [ids = '', ...changed] = entries(block.replace('\0\n', '\0'));
      const [hash = '', tree = ''] = ids.split(' ');
      return { hash, tree, paths: changed };
    });
}
