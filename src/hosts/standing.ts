import * as z from 'zod/mini';

export const commitId = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));

/** How a task's worktree stands, which only its host can see. */
export const standingSchema = z.object({
  tip: z.nullable(commitId),
  /** How far ahead its worktree is, where that has left the task's branch, which is all that is fetched. */
  ahead_off_branch: z.optional(z.nullable(z.int().check(z.nonnegative()))),
  tests: z.nullable(z.enum(['passed', 'failed', 'running'])),
  ...{ dirty: z.boolean(), rebasing: z.boolean(), unreviewed: z.boolean(), parked: z.boolean() },
  not_ready_because: z.nullable(z.string().check(z.maxLength(1000))),
});
