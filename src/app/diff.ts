import { spawnSync } from 'node:child_process';
import * as z from 'zod/mini';
import { flag } from '../agents/adapter.ts';
import { Misuse } from '../errors.ts';
import { entries, git, withoutRepositoryVariables } from '../git/run.ts';
import type { Workbench } from '../git/trees.ts';
import { describeSkipped } from '../tasks/checkpoints/snapshot.ts';
import { catchUp } from '../tasks/checkpoints/take.ts';
import { loadTimeline, turnsIn } from '../tasks/checkpoints/timeline.ts';
import type { Task } from '../tasks/record.ts';
import { type Range, rangeOfTurn, versionNow, withWorkbench } from '../tasks/review/changes.ts';
import { reviewedTree } from '../tasks/review/marks.ts';
import { type Context, flagSchema, query, refSchema, useCase } from './context.ts';
import { anywhere } from './hosts/anywhere.ts';
import { findTask, OnHost } from './refs.ts';
import { sessionsOf } from './tell.ts';

const PATCH_LIMIT = 2 * 1024 * 1024;

/** With none of the last three, it is all that the task has changed since it parted from its base. */
const input = z.object({
  ref: refSchema,
  stat: flagSchema,
  other: refSchema,
  turn: z.optional(z.union([z.int(), z.literal('last')])),
  unreviewed: flagSchema,
});
type Input = z.infer<typeof input>;
const lines = z.nullable(z.number());
const files = z.array(z.object({ path: z.string(), added: lines, removed: lines }));

/** Hands the terminal to `git diff`, so that the user's pager, colours and diff tools apply. False if that fails. */
export const showDiff = query(input, (context, options) =>
  withChanges(context, options, async ({ cwd, scratch }, range) => {
    const env = { ...withoutRepositoryVariables(context.env), ...scratch.env };
    const args = ['diff', ...(options.stat ? ['--stat'] : []), ...range];
    const { status, signal } = spawnSync('git', args, { cwd, env, stdio: 'inherit' });
    // Leaving the pager early is no failure.
    return status === 0 || status === 141 || signal === 'SIGPIPE';
  }).catch(async (error) => {
    if (!(error instanceof OnHost) || options.other !== undefined) throw error;
    const { stat, turn, unreviewed } = options;
    const flags = [
      ...(stat ? ['--stat'] : []),
      ...(unreviewed ? ['--unreviewed'] : []),
      ...flag('--turn', turn?.toString()),
    ];
    if (process.stdout.isTTY)
      return (await import('./hosts/show.ts')).showOnHost(error.task, 'diff', error.task.id, ...flags);
    const bytes = await patch(context, { ...options, ref: error.task.id, asBytes: true });
    process.stdout.write(bytes && `${bytes}\n`, 'latin1');
    return true;
  }),
);

/** The start of the same diff, as text. With `asBytes` it is all of it, with one character for each byte. */
export const patch = anywhere(
  { name: 'patch', result: z.string(), isVerbatim: true },
  query(z.extend(input, { asBytes: flagSchema }), (context, options) =>
    withChanges(context, options, ({ cwd, scratch: { env } }, range) => {
      const args = ['diff', ...(options.stat ? ['--stat'] : []), ...range];
      return git(cwd, args, options.asBytes ? { env, encoding: 'latin1' } : { env, limit: PATCH_LIMIT });
    }),
  ),
);

/** A binary file has no count of lines. */
export const changedFiles = anywhere(
  'changedFiles',
  useCase({ input, result: files }, (context, options) =>
    withChanges(context, options, async ({ cwd, scratch: { env } }, range) => {
      const listed = await git(cwd, ['diff-tree', '-r', '-z', '--numstat', ...range], { env });
      return entries(listed).map((entry) => {
        const [added = '', removed = '', ...path] = entry.split('\t');
        const [plus, minus] = [added, removed].map((amount) => (amount === '-' ? null : Number(amount)));
        return { path: path.join('\t'), added: plus ?? null, removed: minus ?? null };
      });
    }),
  ),
);

async function withChanges<T>(
  context: Context,
  options: Input,
  work: (bench: Workbench, range: string[]) => Promise<T>,
): Promise<T> {
  if (options.other !== undefined && (options.turn !== undefined || options.unreviewed))
    throw new Misuse('--turn and --unreviewed are about one task, so name only one.');
  const task = await findTask(context, options.ref);
  return withWorkbench(task, async (bench) => {
    const { from, to, skipped } = await rangeOf(context, bench, task, options);
    if (skipped.length > 0) context.progress.note(`Left out: ${describeSkipped(skipped)}`);
    return work(bench, ['--ignore-submodules=none', from, to, '--']);
  });
}

async function rangeOf(context: Context, bench: Workbench, task: Task, options: Input): Promise<Range> {
  const { other, turn, unreviewed } = options;
  if (turn !== undefined) {
    await catchUp(task, await sessionsOf(task));
    const timeline = loadTimeline(task);
    return rangeOfTurn(bench, task, timeline, turn === 'last' ? Math.max(turnsIn(timeline), 1) : turn);
  }
  const { fork, tree, skipped } = await versionNow(bench, task, { whole: !unreviewed });
  if (other === undefined)
    return { from: unreviewed ? await reviewedTree(bench, task, fork) : fork, to: tree, skipped };
  const second = await findTask(context, other);
  if (second.repository.commonDir !== task.repository.commonDir)
    throw new Misuse(`${task.name} and ${second.name} are in different repositories.`);
  return { from: tree, to: (await versionNow(bench, second, { whole: true })).tree, skipped };
}
