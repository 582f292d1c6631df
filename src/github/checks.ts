import * as z from 'zod/mini';
import type { PullRequest } from './pull-request.ts';

/** The newest run of a check, or a commit status. */
export interface Check {
  /** The same for every run of it, on any commit. */
  key: string;
  name: string;
  url: string | null;
  outcome: NonNullable<PullRequest['checks']>;
  /** GitHub's own word, such as `timed_out`. */
  conclusion: string;
  /** Only a commit status has one. */
  description: string | null;
  /** Nothing for a commit status. */
  run?: { id: string; isActions: boolean };
}

const text = z.nullish(z.string());
const workflowRun = z.object({ event: z.string(), workflow: z.object({ name: z.string() }) });

export const contextSchema = z.union([
  z.object({
    id: z.string(),
    name: z.string(),
    conclusion: text,
    startedAt: text,
    completedAt: text,
    detailsUrl: text,
    checkSuite: z.object({ workflowRun: z.nullable(workflowRun) }),
  }),
  z.object({
    context: z.string(),
    state: z.string(),
    description: text,
    targetUrl: text,
    createdAt: z.string(),
  }),
]);
export type CheckContext = z.infer<typeof contextSchema>;

export const CONTEXT_FIELDS = `
  ... on CheckRun {
    id name conclusion startedAt completedAt detailsUrl checkSuite { workflowRun { event workflow { name } } }
  }
  ... on StatusContext { context state description targetUrl createdAt }`;

/** GitHub lists the runs that newer ones have replaced, too. */
export function newestChecks(contexts: CheckContext[]): Check[] {
  const checks = contexts.toSorted((a, b) => timeOf(a) - timeOf(b)).map(checkOf);
  return [...new Map(checks.map((check) => [check.key, check])).values()];
}

/** A run that is still queued is newer than any other. */
function timeOf(context: CheckContext): number {
  const time = 'context' in context ? context.createdAt : (context.startedAt ?? context.completedAt);
  return time ? Date.parse(time) : Number.MAX_SAFE_INTEGER;
}

function checkOf(context: CheckContext): Check {
  if ('context' in context) {
    const { context: name, state, description = null, targetUrl: url = null } = context;
    return { key: JSON.stringify([name]), name, url, description, ...resultOf(state) };
  }
  const { id, name, conclusion, detailsUrl: url = null } = context;
  const { workflowRun } = context.checkSuite;
  return {
    key: JSON.stringify([name, workflowRun?.workflow.name ?? '', workflowRun?.event ?? '']),
    ...{ name, url, description: null, ...resultOf(conclusion ?? 'PENDING') },
    run: { id, isActions: workflowRun !== null },
  };
}

function resultOf(word: string): Pick<Check, 'outcome' | 'conclusion'> {
  const conclusion = word.toLowerCase();
  if (['success', 'neutral', 'skipped'].includes(conclusion)) return { conclusion, outcome: 'passing' };
  return {
    conclusion,
    outcome: ['pending', 'expected', 'stale'].includes(conclusion) ? 'pending' : 'failing',
  };
}
