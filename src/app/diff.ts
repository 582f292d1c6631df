import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { Failure } from '../errors.ts';
import { headsRef, isAncestor, resolveCommit } from '../git/branches.ts';
import { askGit, entries, git, withoutRepositoryVariables } from '../git/run.ts';
import { type Scratch, withScratch, workingTree } from '../git/snapshot.ts';
import { readStatus } from '../git/status.ts';
import { lastCommitOfParent } from '../tasks/landing/children.ts';
import { startingPoint } from '../tasks/landing/upstream.ts';
import { type Context, flagSchema, query, refSchema, useCase } from './context.ts';
import { findTask } from './refs.ts';

const PATCH_LIMIT = 2 * 1024 * 1024;

const input = z.object({ ref: refSchema, stat: flagSchema });
const lines = z.nullable(z.number());
const files = z.array(z.object({ path: z.string(), added: lines, removed: lines }));

/** Hands the terminal to `git diff`, so that the user's pager, colours and diff tools apply. False if that fails. */
export const showDiff = query(input, (context, { ref, stat }) =>
  withChanges(context, ref, async (cwd, range, scratch) => {
    const env = { ...withoutRepositoryVariables(context.env), ...scratch.env };
    const args = ['diff', ...(stat ? ['--stat'] : []), ...range];
    const { status, signal } = spawnSync('git', args, { cwd, env, stdio: 'inherit' });
    // Leaving the pager early is no failure.
    return status === 0 || status === 141 || signal === 'SIGPIPE';
  }),
);

/** The start of the same diff, as text. */
export const patch = query(input, (context, { ref }) =>
  withChanges(context, ref, (cwd, range, { env }) =>
    git(cwd, ['diff', ...range], { env, limit: PATCH_LIMIT }),
  ),
);

/** A binary file has no count of lines. */
export const changedFiles = useCase({ input, result: files }, (context, { ref }) =>
  withChanges(context, ref, async (cwd, range, { env }) => {
    const listed = await git(cwd, ['diff-tree', '-r', '-z', '--numstat', ...range], { env });
    return entries(listed).map((entry) => {
      const [added = '', removed = '', ...path] = entry.split('\t');
      const [plus, minus] = [added, removed].map((amount) => (amount === '-' ? null : Number(amount)));
      return { path: path.join('\t'), added: plus ?? null, removed: minus ?? null };
    });
  }),
);

/** `range` spans all that a task has changed since it parted from its base, uncommitted work too. */
async function withChanges<T>(
  context: Context,
  ref: string | undefined,
  work: (cwd: string, range: string[], scratch: Scratch) => Promise<T>,
): Promise<T> {
  const task = await findTask(context, ref);
  const { repository, directory, name, branch } = task;
  const start = await startingPoint(task);
  const present = existsSync(join(directory, '.git'));
  const cwd = present ? directory : repository.commonDir;
  const head = await resolveCommit(cwd, present ? 'HEAD' : headsRef(branch));
  if (!head) throw new Failure(`${branch}, the branch of ${name}, is gone.`, { hint: `Run: ad rm ${name}` });
  // What it has from the base's upstream is not its own work, unless that has taken all of it.
  const base = (await isAncestor(cwd, head, start.commit)) ? start.from : start.commit;
  // Nor is what its parent has rewritten since.
  const shared = task.stacked_at && (await lastCommitOfParent(task, head));
  const fork = (await askGit(cwd, ['merge-base', head, base, ...(shared ? [shared] : [])])) ?? base;
  return withScratch(repository, async (scratch) => {
    const now = present
      ? await workingTree(cwd, { scratch, unstaged: (await readStatus(cwd)).unstaged })
      : head;
    return work(cwd, [fork, now, '--'], scratch);
  });
}
