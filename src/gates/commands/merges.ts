import { headsRef, isAncestor, resolveCommit, treeOf } from '../../git/branches.ts';
import { mergedTree } from '../../git/dry-merge.ts';
import { askGitHub } from '../../github/calls.ts';
import { isProtected } from '../protected.ts';
import { judgeTests, testsRunOn } from '../rules/test.ts';
import { isKnown } from '../shell/call.ts';
import type { Verdict } from '../verdict.ts';
import type { CheckoutFacts, JudgedCall } from './facts.ts';
import { readPullRequestCall } from './gh-call.ts';
import type { GitCall } from './git-call.ts';

/** The tree that a merge would give; without one if that cannot be known. */
type Merge = { tree: string | undefined };

/** A hook that times out lets the command through, so this only looks for a pass and never runs the tests. */
export async function judgeMerge({ call, git, place }: JudgedCall): Promise<Verdict | undefined> {
  if (!place || !testsRunOn(place.project, 'merge')) return undefined;
  const pullRequest = readPullRequestCall(call, 'merge');
  const merge = git
    ? await mergeByGit(git, place)
    : pullRequest && (await mergeOnGitHub(pullRequest.operands[0], place));
  if (!merge) return undefined;
  const otherwise = async (): Promise<Verdict> => ({
    gate: 'test',
    decision: 'deny',
    message: 'What this would merge has no recorded pass of the tests.',
    hint: 'On the branch, bring it up to date with its base, run "ad test", then merge again. "ad merge" does all three.',
  });
  return judgeTests(place.project, {
    tree: merge.tree,
    worktree: place.checkout.directory,
    lands: true,
    otherwise,
  });
}

async function mergeByGit(
  git: GitCall,
  { project, branch, directory }: CheckoutFacts,
): Promise<Merge | undefined> {
  if (!['merge', 'pull'].includes(git.verb) || git.has('abort', 'quit', 'continue', 'dry-run'))
    return undefined;
  if (!branch || !(await isProtected(project, branch))) return undefined;
  const [remote, ...pulled] = git.operands;
  const sources =
    git.verb === 'merge' ? git.operands : pulled.map((name) => (remote === '.' ? name : `${remote}/${name}`));
  // Bringing in the branch's own upstream adds nothing that has not landed.
  const isUpstream = async (source: string) =>
    /@\{u(pstream)?\}$/.test(source) ||
    (source.endsWith(`/${branch}`) && isKnown(source) && !(await resolveCommit(directory, headsRef(source))));
  const [source, ...more] = sources;
  if (source === undefined || (more.length === 0 && (await isUpstream(source)))) return undefined;

  const base = headsRef(branch);
  const tip = more.length === 0 && isKnown(source) && (await resolveCommit(directory, source));
  if (!tip) return { tree: undefined };
  return (await isAncestor(directory, tip, base))
    ? undefined
    : { tree: await mergedTree(directory, base, tip) };
}

async function mergeOnGitHub(
  selector: string | undefined,
  { directory, branch }: CheckoutFacts,
): Promise<Merge> {
  const own = branch ? headsRef(branch) : 'HEAD';
  const named = isKnown(selector)
    ? ((await resolveCommit(directory, headsRef(selector))) ??
      (await askGitHub(directory, 'headRefOid', selector)))
    : undefined;
  const tip = await resolveCommit(directory, named ?? own);
  return { tree: tip && (await treeOf(directory, tip)) };
}
