import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Project } from '../../config/load.ts';
import { currentBranch } from '../../git/branches.ts';
import { askGit, entries, git } from '../../git/run.ts';
import { workingTree } from '../../git/snapshot.ts';
import { caller } from '../../host/caller.ts';
import { readText } from '../../host/files.ts';
import { abridge } from '../../text/plain.ts';
import { holdAll, isProtected, upstreamTips } from '../protected.ts';
import { isUsersSettings, judgeMainCommit } from '../rules/main-commit.ts';
import { judgeTests, testsRunOn } from '../rules/test.ts';
import type { Verdict } from '../verdict.ts';

/** The test gate inside a git hook. The tests run there and then, if the checkout holds exactly that tree. */
export function judgeTree(
  given: Project,
  directory: string,
  tree: string,
  { hint, lands }: { hint: string; lands?: boolean },
): Promise<Verdict | undefined> {
  const otherwise = async (command: string, project: Project): Promise<Verdict | undefined> => {
    const hasFiles = (await askGit(directory, ['rev-parse', '--is-inside-work-tree'])) === 'true';
    const held = hasFiles ? await workingTree(directory) : undefined;
    if (held === tree)
      return (await import('./tests.ts')).testInHook(project, directory, { command, tree, lands });
    const differing = held ? await git(directory, ['diff-tree', '-r', '-z', '--name-only', tree, held]) : '';
    return {
      gate: 'test',
      decision: 'deny',
      message:
        'This tree has not passed the tests, and they cannot run here, where the files differ from it.',
      details: abridge(entries(differing)),
      hint,
    };
  };
  return judgeTests(given, { tree, worktree: directory, lands, otherwise });
}

const COMMIT_HINT =
  'Stage the rest, or put it aside with "git stash --keep-index --include-untracked". Then run: ad test';

/** The commits being merged. git writes MERGE_HEAD only after pre-merge-commit, and names them in variables before. */
export function mergeHeads(gitDir: string): string[] {
  const written = readText(join(gitDir, 'MERGE_HEAD'))?.split('\n').filter(Boolean);
  return (
    written ?? Object.keys(caller().env).flatMap((name) => /^GITHEAD_([0-9a-f]+)$/.exec(name)?.[1] ?? [])
  );
}

/** For pre-commit and pre-merge-commit alike, since a merge that stopped is concluded with `git commit`. */
export async function judgeCommit(
  project: Project,
  gitDir: string,
  cwd: string,
): Promise<Verdict | undefined> {
  const branch = await currentBranch(cwd);
  const heads = mergeHeads(gitDir);
  if (heads.length === 0) {
    const refusal = await judgeMainCommit(project, branch);
    if (refusal && !(await isUsersSettings(cwd, 'HEAD', await stagedTree(cwd)))) return refusal;
  } else if (branch && (await holdAll(cwd, await upstreamTips(cwd, branch), heads))) return undefined;

  const merges = heads.length > 0 || existsSync(join(gitDir, 'SQUASH_MSG'));
  const lands = merges && testsRunOn(project, 'merge') && (await isProtected(project, branch));
  if (!lands && !testsRunOn(project, 'commit')) return undefined;
  const mergeHint = `Run "git merge --abort", put them aside and merge again. Or merge ${branch ?? 'this commit'} into the other branch, and there run: ad test`;
  return judgeTree(project, cwd, await stagedTree(cwd), {
    hint: heads.length > 0 ? mergeHint : COMMIT_HINT,
    lands,
  });
}

/** `commit -a` and `commit <path>` stage into an index of their own. */
function stagedTree(cwd: string): Promise<string> {
  const index = caller().env.GIT_INDEX_FILE;
  return git(cwd, ['write-tree'], { env: index ? { GIT_INDEX_FILE: resolve(cwd, index) } : {} });
}
