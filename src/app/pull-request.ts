import * as z from 'zod/mini';
import type { ProjectCommand } from '../config/commands.ts';
import { testCommand } from '../config/commands.ts';
import { loadProject } from '../config/load.ts';
import { Misuse } from '../errors.ts';
import { describePullRequest, pullRequestSchema } from '../github/pull-request.ts';
import { post } from '../sessions/inbox/inbox.ts';
import { wakeWatcher } from '../sessions/inbox/wake.ts';
import { withTask } from '../tasks/lock.ts';
import { mergeOnGitHub } from '../tasks/pull-requests/merge.ts';
import { proposeTask } from '../tasks/pull-requests/propose.ts';
import { oneLine } from '../text/plain.ts';
import { flagSchema, refSchema, useCase } from './context.ts';
import { findTask } from './refs.ts';
import { offerTrust } from './trust.ts';

const input = z.object({
  ref: refSchema,
  title: z.optional(z.string()),
  body: z.optional(z.string()),
  draft: flagSchema,
  merge: flagSchema,
});
const { number, url, state, draft, checks, review } = pullRequestSchema.shape;
const result = z.object({
  ...{ name: z.string(), number, url, state, draft, checks, review },
  ...{ failed_checks: z.array(z.string()), created: z.boolean(), pushed: z.boolean() },
});

/** Lints, tests and pushes a task, opens its pull request if none is open, and with `merge` merges that. */
export const pullRequest = useCase({ input, result }, async (context, options) => {
  if (options.title?.trim() === '')
    throw new Misuse('The title is empty.', { hint: 'Give one, or leave out --title.' });
  const { progress } = context;
  const found = await findTask(context, options.ref);
  const project = await loadProject(found.repository, progress.warn, found.base);
  const test = project.settings.gates?.test !== false && (await testCommand(project, found.directory));
  const offer = (commands: ProjectCommand[]) => offerTrust(context, found.repository, commands);
  if (test) await offer([test]);

  return withTask(found, 'pr', async (task) => {
    const proposed = await proposeTask(project, task, options, progress);
    const now = options.merge
      ? await mergeOnGitHub(project, task, proposed, progress, offer)
      : proposed.pullRequest;
    return { ...now, ...proposed, name: task.name, failed_checks: now.failedChecks };
  }).finally(() => {
    // A watcher that is just ending for want of work looks only at its inbox once more.
    post({ session: found.id, event: { type: 'noted' } });
    wakeWatcher();
  });
});

export function pullRequestLines(proposed: z.infer<typeof result>): string[] {
  const failed = proposed.failed_checks.map((check) => `  failed: ${oneLine(check)}`);
  return [`${oneLine(proposed.url)}  ${describePullRequest(proposed)}`, ...failed];
}
