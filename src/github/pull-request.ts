import * as z from 'zod/mini';

/** What is kept of a pull request. */
export const pullRequestSchema = z.object({
  number: z.int(),
  url: z.string(),
  state: z.enum(['open', 'merged', 'closed']),
  draft: z.boolean(),
  checks: z.nullable(z.enum(['passing', 'failing', 'pending'])),
  review: z.nullable(z.enum(['approved', 'changes_requested', 'review_required'])),
});

export type PullRequest = z.infer<typeof pullRequestSchema>;

/** Such as "#12 draft, checks failing, changes requested". */
export function describePullRequest({ number, state, draft, checks, review }: PullRequest): string {
  if (state !== 'open') return `#${number} ${state}`;
  const words = [draft && 'draft', checks && `checks ${checks}`, review?.replace('_', ' ')];
  return `#${number} ${words.filter(Boolean).join(', ') || 'open'}`;
}
