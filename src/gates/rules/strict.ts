import type { Project } from '../../config/load.ts';
import { headsRef, isAncestor, resolveCommit, treeOf } from '../../git/branches.ts';
import { git } from '../../git/run.ts';
import { holdAll, isProtected, upstreamTips } from '../protected.ts';
import type { Verdict } from '../verdict.ts';
import { isUsersSettings } from './main-commit.ts';
import { judgeTests, testsRunOn } from './test.ts';

interface Move {
  cwd: string;
  from: string;
  to: string;
}

/** Holds every move of a protected branch to the other gates, whichever command makes it. */
export async function judgeMove(
  project: Project,
  cwd: string,
  branch: string,
  to: string,
): Promise<Verdict | undefined> {
  const { gates } = project.settings;
  if (!gates?.strict || !(await isProtected(project, branch))) return undefined;
  const from = await resolveCommit(cwd, headsRef(branch));
  if (!from || from === to) return undefined;
  const move = { cwd, from, to };
  if (await followsUpstream(move, await upstreamTips(cwd, branch))) return undefined;

  const refusal = {
    gate: 'strict',
    decision: 'deny',
    details: ['If git has changed your files already, "git reset --merge" discards what is staged.'],
  } satisfies Partial<Verdict>;
  if (!(await isMerge(move))) {
    if (gates.main_commit === false) return undefined;
    if ((await isAncestor(cwd, from, to)) && (await isUsersSettings(cwd, from, to))) return undefined;
    return {
      ...refusal,
      message: `${branch} moves only by a merge or a pull.`,
      hint: 'Take your changes to a branch and commit there: git switch -c feat/<name>',
    };
  }
  if (!testsRunOn(project, 'merge')) return undefined;
  // git holds the branch's lock while it waits for us, which is no time to run tests.
  const otherwise = async () => ({
    ...refusal,
    message: `${branch} would move to a tree that has not passed the tests.`,
    hint: `Merge ${branch} into the other branch, and there run: ad test`,
  });
  return judgeTests(project, { tree: await treeOf(cwd, to), worktree: cwd, lands: true, otherwise });
}

/** A move to what a remote has, or a pull that merges or replays the branch's own commits and adds no others. */
async function followsUpstream({ cwd, from, to }: Move, upstream: string[]): Promise<boolean> {
  if (upstream.length === 0) return false;
  if (await holdAll(cwd, upstream, [to])) return true;
  // A rebase keeps these, even through a conflict.
  const commits = async (...range: string[]) =>
    (await git(cwd, ['rev-list', '--no-commit-header', '--format=%at %ae %s', ...range, '--']))
      .split('\n')
      .filter(Boolean);
  const [gained, notUpstream, added, dropped] = await Promise.all([
    commits(to, '--not', from),
    commits(to, '--not', from, ...upstream),
    commits('--no-merges', to, '--not', from, ...upstream),
    commits(from, '--not', to),
  ]);
  return gained.length > notUpstream.length && added.every((commit) => dropped.includes(commit));
}

/** A merge commit on top of the branch, or a fast-forward to work that another branch holds. */
async function isMerge({ cwd, from, to }: Move): Promise<boolean> {
  if (!(await isAncestor(cwd, from, to))) return false;
  if (await resolveCommit(cwd, `${to}^2`)) return true;
  return Boolean(await git(cwd, ['for-each-ref', '--count=1', '--contains', to]));
}
