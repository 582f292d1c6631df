import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { ensureStateFolder } from '../store/paths.ts';
import { failureExcerpt } from '../text/excerpt.ts';
import { oneLine, plain } from '../text/plain.ts';
import type { LivePullRequest } from './answers.ts';
import { type Address, addressOf, graphql } from './api.ts';
import type { Check } from './checks.ts';
import { jobExcerpt, loadJobLog } from './job-log.ts';

export interface FailingCheck extends Pick<Check, 'key' | 'name' | 'url' | 'conclusion'> {
  /** The lines that name the failure. There may be none. */
  excerpt: string[];
  /** The path of the whole log, if there is one. */
  log: string | null;
  /** Whether a change to the code could make it pass. */
  mendable: boolean;
}

const NOT_ABOUT_THE_CODE = ['cancelled', 'action_required', 'startup_failure'];
/** How Actions notes a job that an unpaid bill, or the lack of a runner, kept from starting. */
const NEVER_STARTED = /^The job was not (started|acquired)/;
const MOST_IDS = 100;

const text = z.nullable(z.string());
const runSchema = z.object({
  id: z.string(),
  databaseId: z.number(),
  title: text,
  summary: text,
  steps: z.nullable(z.object({ totalCount: z.int() })),
  annotations: z.nullable(
    z.object({ nodes: z.array(z.object({ annotationLevel: text, message: z.string() })) }),
  ),
});
type Run = z.infer<typeof runSchema>;

const RUNS = {
  query: `query FailedRuns($ids: [ID!]!) { nodes(ids: $ids) { ... on CheckRun {
    id databaseId title summary steps(first: 1) { totalCount }
    annotations(first: 50) { nodes { annotationLevel message } }
  } } }`,
  schema: z.object({ nodes: z.array(z.nullable(runSchema)) }),
  optional: /\.(steps|annotations)$/,
};

/** What fails on the head commit of `pullRequest`, as that was read. A check whose key is in `except` costs nothing. */
export async function failingChecks(
  cwd: string,
  pullRequest: Pick<LivePullRequest, 'url' | 'newestChecks'>,
  except: Iterable<string> = [],
): Promise<FailingCheck[]> {
  const address = addressOf(pullRequest.url);
  const known = new Set(except);
  const failing = pullRequest.newestChecks.filter(
    ({ outcome, key }) => outcome === 'failing' && !known.has(key),
  );
  const ids = failing.flatMap(({ run }) => run?.id ?? []);
  const runs: (Run | null)[] = [];
  while (ids.length > 0) {
    const { data } = await graphql(cwd, address.host, {
      ...RUNS,
      variables: { ids: ids.splice(0, MOST_IDS) },
    });
    runs.push(...data.nodes);
  }
  const explained: FailingCheck[] = [];
  // One at a time, since GitHub limits requests made at once.
  for (const check of failing)
    explained.push(await explain(cwd, address, check, runs.find((run) => run?.id === check.run?.id) ?? null));
  return explained;
}

async function explain(cwd: string, address: Address, check: Check, run: Run | null): Promise<FailingCheck> {
  const { key, name, url, conclusion, description } = check;
  const errors = (run?.annotations?.nodes ?? [])
    .filter(({ annotationLevel }) => annotationLevel === 'FAILURE')
    .map(({ message }) => message);
  // A report that a job has published counts as Actions too, but has a title in place of steps and a log.
  const job = check.run?.isActions && !(run?.title && run.steps?.totalCount === 0) ? run : null;
  const neverStarted = job?.steps?.totalCount === 0 || errors.some((error) => NEVER_STARTED.test(error));
  const mendable = !neverStarted && !NOT_ABOUT_THE_CODE.includes(conclusion);
  const found = { key, name: oneLine(name), url, conclusion, mendable };
  const log = job && mendable && (await loadJobLog(cwd, address, job.databaseId));
  if (log) return { ...found, excerpt: jobExcerpt(log), log: saveLog(job.databaseId, log) };
  const said = [description, run?.title, run?.summary, ...errors].filter(Boolean).join('\n');
  return { ...found, excerpt: failureExcerpt(said), log: null };
}

function saveLog(job: number, log: string): string | null {
  try {
    const path = join(ensureStateFolder('tests'), `check-${job}.log`);
    writeFileSync(path, plain(log), { mode: 0o600 });
    return path;
  } catch {
    // On a full disk the excerpt is still worth having.
    return null;
  }
}
