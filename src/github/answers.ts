import * as z from 'zod/mini';
import { Failure } from '../errors.ts';
import { type PullRequest, pullRequestSchema } from './pull-request.ts';

const text = z.nullish(z.string());
/** A check run has a conclusion, once it is over. A commit status has a state. */
const checkSchema = z.object({ name: text, context: text, conclusion: text, state: text });

const answerSchema = z.object({
  number: z.int(),
  url: z.string(),
  state: z.enum(['OPEN', 'MERGED', 'CLOSED']),
  isDraft: z.nullish(z.boolean()),
  createdAt: text,
  baseRefName: z.string(),
  headRefName: z.string(),
  headRefOid: z.string(),
  isCrossRepository: z.nullish(z.boolean()),
  headRepository: z.nullish(z.object({ name: text })),
  headRepositoryOwner: z.nullish(z.object({ login: text })),
  reviewDecision: text,
  statusCheckRollup: z.nullish(z.array(checkSchema)),
});

export const FIELDS = Object.keys(answerSchema.shape).join(',');

/** A pull request as GitHub has it now. */
export interface LivePullRequest extends PullRequest {
  base: string;
  head: { branch: string; commit: string };
  /** Where its branch is, if in another repository. The parts are empty once that has been deleted. */
  fork?: { owner: string; name: string };
  createdAt: number;
  failedChecks: string[];
}

/** Reads the JSON of one pull request, or of a list. */
export function readAnswers(json: string): LivePullRequest[] {
  try {
    return z
      .array(answerSchema)
      .parse([JSON.parse(json)].flat())
      .map(fromAnswer);
  } catch (cause) {
    throw new Failure("gh's answer is not a pull request.", { cause, hint: 'Update gh, then try again.' });
  }
}

function fromAnswer(answer: z.infer<typeof answerSchema>): LivePullRequest {
  const checks = answer.statusCheckRollup ?? [];
  const outcomes = checks.map(outcomeOf);
  const fork = { owner: answer.headRepositoryOwner?.login ?? '', name: answer.headRepository?.name ?? '' };
  const { state, review } = pullRequestSchema.shape;
  return {
    number: answer.number,
    url: answer.url,
    state: state.parse(answer.state.toLowerCase()),
    draft: answer.isDraft ?? false,
    checks: (['failing', 'pending', 'passing'] as const).find((worst) => outcomes.includes(worst)) ?? null,
    review: review.safeParse(answer.reviewDecision?.toLowerCase()).data ?? null,
    base: answer.baseRefName,
    head: { branch: answer.headRefName, commit: answer.headRefOid },
    fork: answer.isCrossRepository ? fork : undefined,
    createdAt: Date.parse(answer.createdAt ?? ''),
    failedChecks: checks.flatMap(
      (check) => (outcomeOf(check) === 'failing' && (check.name ?? check.context)) || [],
    ),
  };
}

function outcomeOf({ conclusion, state }: z.infer<typeof checkSchema>): PullRequest['checks'] {
  const word = conclusion || state || 'PENDING';
  if (['SUCCESS', 'NEUTRAL', 'SKIPPED'].includes(word)) return 'passing';
  return ['PENDING', 'EXPECTED', 'STALE'].includes(word) ? 'pending' : 'failing';
}
