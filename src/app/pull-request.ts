import * as z from 'zod/mini';
import { withMergeLock } from '../checks/clean-checkout.ts';
import type { ProjectCommand } from '../config/commands.ts';
import { testCommand } from '../config/commands.ts';
import { loadProject } from '../config/load.ts';
import { Misuse, messageOf } from '../errors.ts';
import { describePullRequest, pullRequestSchema } from '../github/pull-request.ts';
import { tellWatcher } from '../sessions/inbox/wake.ts';
import { restack } from '../tasks/landing/rebase.ts';
import { destinationOf } from '../tasks/landing/stacks.ts';
import { withTask } from '../tasks/lock.ts';
import { mergeOnGitHub } from '../tasks/pull-requests/merge.ts';
import { checkOnParent, followMerge, requireParentUnmerged } from '../tasks/pull-requests/merged.ts';
import { proposeTask } from '../tasks/pull-requests/propose.ts';
import { oneLine } from '../text/plain.ts';
import { requireTrustedChecks, startAuto } from './auto/request.ts';
import { confirm, flagSchema, refSchema, useCase } from './context.ts';
import { findTask } from './refs.ts';
import { moveChildren } from './restack.ts';
import { offerTrust } from './trust.ts';

const input = z.object({
  ref: refSchema,
  title: z.optional(z.string()),
  body: z.optional(z.string()),
  draft: flagSchema,
  merge: flagSchema,
  auto: flagSchema,
});
const { number, url, state, draft, checks, review } = pullRequestSchema.shape;
const result = z.object({
  ...{ name: z.string(), number, url, state, draft, checks, review },
  ...{ failed_checks: z.array(z.string()), created: z.boolean(), pushed: z.boolean() },
});

/** Lints, tests and pushes a task, opens its pull request if none is open, and with `merge` merges that, or with `auto` has that done when it can be. */
export const pullRequest = useCase({ input, result }, async (context, options) => {
  if (options.title?.trim() === '')
    throw new Misuse('The title is empty.', { hint: 'Give one, or leave out --title.' });
  const { progress } = context;
  const found = await findTask(context, options.ref);
  const project = await loadProject(found.repository, progress.warn, destinationOf(found));
  const test = project.settings.gates?.test !== false && (await testCommand(project, found.directory));
  const offer = (commands: ProjectCommand[]) => offerTrust(context, found.repository, commands);
  if (test) await offer([test]);

  if (options.auto) await requireTrustedChecks(context, found);

  return withTask(found, 'pr', async (stored) => {
    const given = await checkOnParent(stored);
    if (options.merge) requireParentUnmerged(given);
    const task = given.restack_onto
      ? await withMergeLock(given.repository, () => restack(given, progress.note))
      : given;
    const proposed = await proposeTask(project, task, options, progress);
    const ask = context.prompts && ((question: string) => confirm(context, question));
    const now = options.merge
      ? await mergeOnGitHub(project, task, proposed, progress, offer, ask)
      : proposed.pullRequest;
    if (now.state === 'merged') {
      if (proposed.pullRequest.state !== 'merged')
        await followMerge(task).catch((error) => progress.warn(messageOf(error)));
      await moveChildren(context, task);
    }
    if (options.auto && now.state === 'open') {
      await startAuto([task], 'pr', {});
      progress.note(`#${now.number} will be merged when its checks and reviews allow. To follow that: ad ls`);
    }
    return { ...now, ...proposed, name: task.name, failed_checks: now.failedChecks };
  }).finally(tellWatcher);
});

export function pullRequestLines(proposed: z.infer<typeof result>): string[] {
  const failed = proposed.failed_checks.map((check) => `  failed: ${oneLine(check)}`);
  return [`${oneLine(proposed.url)}  ${describePullRequest(proposed)}`, ...failed];
}
