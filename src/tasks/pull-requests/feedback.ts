import { Failure } from '../../errors.ts';
import type { LivePullRequest } from '../../github/answers.ts';
import { failingChecks } from '../../github/failing-checks.ts';
import { reviewComments } from '../../github/review-comments.ts';
import { brief } from '../../sessions/rules/change.ts';
import { count, oneLine } from '../../text/plain.ts';
import type { Task } from '../record.ts';

/** One message for an agent. `keys` name what is in it, so that nothing is sent again. */
export interface Feedback {
  reason: string;
  text: string;
  keys: string[];
}

const PREFIX = 'github ';
const LONGEST_COMMENT = 6000;

export const isFeedbackKey = (key: string): boolean => key.startsWith(PREFIX);

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

/**
 * What a pull request's agent has not been told: each failing check once for each commit, and each comment once.
 * Throws if a check fails about which there is nothing more to tell it.
 */
export async function newFeedback(
  { directory }: Task,
  pullRequest: LivePullRequest,
  sent: string[],
): Promise<Feedback | undefined> {
  const { number, url, head, failedChecks } = pullRequest;
  const ofCommit = `${PREFIX}${head.commit} `;
  const known = sent.flatMap((key) => (key.startsWith(ofCommit) ? key.slice(ofCommit.length) : []));
  const failing = await failingChecks(directory, pullRequest, known);
  const checks = failing.filter(({ mendable }) => mendable);
  // An approval's "looks good" asks for nothing.
  const comments = (await reviewComments(directory, pullRequest)).filter(
    ({ id, kind }) => kind !== 'approval' && !sent.includes(PREFIX + id),
  );
  if (checks.length + comments.length === 0) {
    if (failedChecks.length === 0) return undefined;
    const message =
      failing.length > 0
        ? `These checks of #${number} are not an agent's to mend:`
        : `Its agent has not mended these checks of #${number}:`;
    const details =
      failing.length > 0
        ? failing.map(({ name, conclusion, excerpt }) => [name, conclusion, ...excerpt].join(', '))
        : failedChecks;
    throw new Failure(message, { details, hint: `See: ${url}` });
  }

  const parts = [
    [`Your pull request cannot be merged yet: ${url}`],
    ...checks.map(({ name, excerpt, log, url: page }) => [
      `The check "${oneLine(name)}" has failed:`,
      ...indented([...excerpt, ...(log ? [`The whole log is in ${log}`] : page ? [`See ${page}`] : [])]),
    ]),
    ...comments.map(({ author, path, line, text, url: page }) => [
      `${author} has commented${path ? ` on ${path}${line ? `:${line}` : ''}` : ''}:`,
      ...indented(
        (text.length > LONGEST_COMMENT
          ? `${text.slice(0, LONGEST_COMMENT)}\nThe rest is at ${page}`
          : text
        ).split('\n'),
      ),
    ]),
    ['Deal with that in your worktree, and commit.'],
  ];
  const gist = [
    ...checks.map(({ name }) => `${name} failed`),
    ...(comments.length > 0 ? [count(comments.length, 'comment')] : []),
  ];
  return {
    reason: brief(gist.join(', ')),
    text: parts.map((lines) => lines.join('\n')).join('\n\n'),
    keys: [...checks.map(({ key }) => ofCommit + key), ...comments.map(({ id }) => PREFIX + id)],
  };
}
