import { Cancelled, Failure } from '../../errors.ts';
import type { LivePullRequest } from '../../github/answers.ts';
import { oneLine } from '../../text/plain.ts';
import { shellLine } from '../../text/shell.ts';
import type { Progress } from '../progress.ts';
import type { Task } from '../record.ts';

export type Confirm = (question: string) => Promise<boolean>;

/** Makes a function that says what speaks against a merge, each thing once, and asks if there is someone to ask. */
export function objector(
  tip: string,
  progress: Progress,
  confirm?: Confirm,
): (pullRequest: LivePullRequest) => Promise<void> {
  const said = new Set<string>();
  return async ({ number, head, failedChecks, review }) => {
    // Until GitHub shows a push, the checks are those of an earlier commit.
    const failed = head.commit === tip ? failedChecks : [];
    const news = [
      ...new Set(failed.map((name) => `The check "${oneLine(name)}" fails on #${number}.`)),
      ...(review === 'changes_requested' ? [`A reviewer has requested changes to #${number}.`] : []),
    ].filter((objection) => !said.has(objection));
    for (const objection of news) {
      said.add(objection);
      progress.warn(objection);
    }
    if (news.length > 0 && confirm && !(await confirm(`Merge #${number} all the same?`)))
      throw new Cancelled();
  };
}

/** Why the base's rules keep a pull request out, if they do. gh's own advice names flags that ad lacks. */
export function refusalByRules(
  task: Task,
  pullRequest: LivePullRequest,
  remote: string,
): Failure | undefined {
  const { number, url, base, mergeState, failedChecks, checks, review } = pullRequest;
  const again = `ad pr --merge ${task.name}`;
  if (mergeState === 'behind') {
    return new Failure(`The rules of ${base} want #${number} to be up to date with it.`, {
      code: 'merge_blocked',
      hint: `In ${task.directory}, run: ${shellLine(['git', 'pull', '--rebase', remote, base])} && ${again}`,
    });
  }
  if (mergeState !== 'blocked') return undefined;
  const details = [
    ...failedChecks.map((name) => `failed: ${oneLine(name)}`),
    checks === 'pending' && 'checks are still running',
    review === 'review_required' && 'it needs an approval',
    review === 'changes_requested' && 'changes are requested',
  ];
  return new Failure(`The rules of ${base} do not let #${number} merge yet.`, {
    code: 'merge_blocked',
    details: details.filter((detail) => detail !== false),
    hint: `See what they ask for at ${url}, then run again: ${again}`,
  });
}
