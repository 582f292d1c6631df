import * as z from 'zod/mini';
import { addressOf, graphql, PAGE_INFO, pageOf } from './api.ts';
import { type Check, type CheckContext, CONTEXT_FIELDS, contextSchema, newestChecks } from './checks.ts';
import { type PullRequest, pullRequestSchema } from './pull-request.ts';

/**
 * What GitHub would say to a merge. `blocked` is by the base's rules, and so is `behind`. `unstable` may merge,
 * though a check that is not required has not passed. `unknown` lasts while GitHub works it out, as after a push.
 */
export type MergeState = 'ready' | 'unstable' | 'blocked' | 'behind' | 'conflicting' | 'unknown';

const MERGE_STATES: Record<string, MergeState> = {
  CLEAN: 'ready',
  HAS_HOOKS: 'ready',
  UNSTABLE: 'unstable',
  BLOCKED: 'blocked',
  DRAFT: 'blocked',
  BEHIND: 'behind',
  DIRTY: 'conflicting',
};

/** A pull request as GitHub has it now. */
export interface LivePullRequest extends PullRequest {
  base: string;
  head: { branch: string; commit: string };
  /** Where its branch is, if in another repository. The parts are empty once that has been deleted. */
  fork?: { owner: string; name: string };
  mergeState: MergeState;
  /** The token may not read them all. `checks` is then null, unless one that it can read fails. */
  checksUnknown: boolean;
  /** Those of the head commit. */
  newestChecks: Check[];
  /** The names of those that fail. */
  failedChecks: string[];
}

/** These have the same names in `gh pr list --json`. */
export const sourceSchema = z.object({
  isCrossRepository: z.boolean(),
  headRepository: z.nullish(z.object({ name: z.string() })),
  headRepositoryOwner: z.nullish(z.object({ login: z.string() })),
});

const commitSchema = z.object({
  oid: z.string(),
  statusCheckRollup: z.nullable(z.object({ contexts: pageOf(contextSchema) })),
});

const answerSchema = z.extend(sourceSchema, {
  number: z.int(),
  url: z.string(),
  state: z.enum(['OPEN', 'MERGED', 'CLOSED']),
  isDraft: z.boolean(),
  baseRefName: z.string(),
  headRefName: z.string(),
  headRefOid: z.string(),
  reviewDecision: z.nullable(z.string()),
  mergeStateStatus: z.string(),
  commits: z.object({ nodes: z.array(z.nullable(z.object({ commit: commitSchema }))) }),
});
type Answer = z.infer<typeof answerSchema>;

// `gh pr view` leaves out the event that started a run, and prints nothing if one field is refused.
const STANDING = {
  query: `query Standing($owner: String!, $name: String!, $number: Int!, $after: String) {
    repository(owner: $owner, name: $name) { pullRequest(number: $number) {
      number url state isDraft baseRefName headRefName headRefOid reviewDecision mergeStateStatus
      isCrossRepository headRepository { name } headRepositoryOwner { login }
      commits(last: 1) { nodes { commit { oid statusCheckRollup {
        contexts(first: 100, after: $after) { nodes { ${CONTEXT_FIELDS} } ${PAGE_INFO} }
      } } } }
    } }
  }`,
  schema: z.object({ repository: z.object({ pullRequest: answerSchema }) }),
  optional: /\.commits\./,
};

/** It takes one request for each hundred checks. */
export async function loadPullRequest(cwd: string, url: string): Promise<LivePullRequest> {
  const { host, ...address } = addressOf(url);
  const contexts: CheckContext[] = [];
  const commits = new Set<string>();
  let checksUnknown = false;
  let answer: Answer;
  let after: string | undefined;
  do {
    const { data, isPartial } = await graphql(cwd, host, { ...STANDING, variables: { ...address, after } });
    answer = data.repository.pullRequest;
    checksUnknown ||= isPartial;
    const commit = answer.commits.nodes[0]?.commit;
    commits.add(answer.headRefOid).add(commit?.oid ?? answer.headRefOid);
    contexts.push(...(commit?.statusCheckRollup?.contexts.nodes ?? []));
    after = commit?.statusCheckRollup?.contexts.next;
  } while (after);
  // A push has come in between, and another commit's checks say nothing of this one.
  if (commits.size > 1)
    return { ...fromAnswer(answer, [], checksUnknown), checks: checksUnknown ? null : 'pending' };
  return fromAnswer(answer, newestChecks(contexts), checksUnknown);
}

export function forkOf(source: z.infer<typeof sourceSchema>): LivePullRequest['fork'] {
  if (!source.isCrossRepository) return undefined;
  return { owner: source.headRepositoryOwner?.login ?? '', name: source.headRepository?.name ?? '' };
}

function fromAnswer(answer: Answer, checks: Check[], checksUnknown: boolean): LivePullRequest {
  const { state, review } = pullRequestSchema.shape;
  const worst = (['failing', 'pending', 'passing'] as const).find((word) =>
    checks.some(({ outcome }) => outcome === word),
  );
  return {
    number: answer.number,
    url: answer.url,
    state: state.parse(answer.state.toLowerCase()),
    draft: answer.isDraft,
    checks: checksUnknown && worst !== 'failing' ? null : (worst ?? null),
    review: review.safeParse(answer.reviewDecision?.toLowerCase()).data ?? null,
    base: answer.baseRefName,
    head: { branch: answer.headRefName, commit: answer.headRefOid },
    fork: forkOf(answer),
    mergeState: MERGE_STATES[answer.mergeStateStatus] ?? 'unknown',
    checksUnknown,
    newestChecks: checks,
    failedChecks: checks.filter(({ outcome }) => outcome === 'failing').map(({ name }) => name),
  };
}
