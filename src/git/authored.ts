import { headsRef } from './branches.ts';
import { askGit } from './run.ts';

const MAKES_A_COMMIT = /^(commit( \((amend|cherry-pick)\))?|cherry-pick|revert|am): (?!fast-forward$)/;
const REBASED_ONTO = /(?:\(finish\)|finished): \S+ onto (\w+)$/;

/** The last commit that was made on a branch, as against one that it was only moved to. Needs the reflog. */
export async function lastCommitMadeOn(cwd: string, branch: string): Promise<string | undefined> {
  const args = ['log', '--walk-reflogs', '--no-show-signature', '--format=%H %gs', headsRef(branch), '--'];
  for (const line of ((await askGit(cwd, args)) ?? '').split('\n')) {
    const [commit, ...words] = line.split(' ');
    const action = words.join(' ');
    const onto = REBASED_ONTO.exec(action)?.[1];
    if (MAKES_A_COMMIT.test(action) || (onto && onto !== commit)) return commit;
  }
  return undefined;
}
