import { availableParallelism } from 'node:os';
import * as z from 'zod/mini';
import type { CommitPair } from '../../git/dry-merge.ts';
import { dryMerges } from '../../git/dry-merge.ts';
import { scratchCommit } from '../../git/snapshot.ts';
import { rivalsOf } from '../record.ts';
import { overlap } from './changed-paths.ts';
import type { Survey, Work } from './work.ts';
import { fewAtOnce } from './work.ts';

const conflictsSchema = z.array(z.string());

type Pair = [Work, Work];

/**
 * The files in which tasks of one base would conflict with each other. Each is first put on top of the base,
 * so that only its own changes count, and not how far behind it is.
 */
export async function conflictsAmong(
  works: Work[],
  survey: Survey,
): Promise<{ pair: Pair; files: string[] }[]> {
  const { cwd, cache, scratch } = survey;
  const pairs = works.flatMap((a, index) =>
    works
      .slice(index + 1)
      .filter((b) => a.task.base === b.task.base && overlap(a.changedPaths, b.changedPaths))
      // Only one of them will land.
      .filter((b) => rivalsOf(a.task, [b.task]).length === 0)
      .map((b): Pair => [a, b]),
  );
  const keyOf = ([a, b]: Pair) => ['siblings', a.base.commit, ...[a.id, b.id].sort()];
  const unknown = pairs.filter((pair) => !cache.recall(keyOf(pair), conflictsSchema));

  const onBase = new Map<Work, string>();
  await fewAtOnce([...new Set(unknown.flat())], async (work) => {
    const moved = async () =>
      scratchCommit(cwd, (await work.merge()).tree, [work.base.commit], 'on the base', scratch.env);
    onBase.set(work, await (work.behind > 0 ? moved() : work.commit()));
  });
  // A process for each pair would cost far more than its merge.
  const shares = Array.from({ length: availableParallelism() }, (_, share) =>
    unknown.filter((_pair, index) => index % availableParallelism() === share),
  );
  await fewAtOnce(shares, async (share) => {
    const commits = share.map((pair) => pair.map((work) => onBase.get(work)) as CommitPair);
    const merges = await dryMerges(cwd, commits, scratch);
    for (const [index, pair] of share.entries()) cache.keep(keyOf(pair), merges[index]?.conflicts);
  });
  return pairs
    .map((pair) => ({ pair, files: cache.recall(keyOf(pair), conflictsSchema) ?? [] }))
    .filter(({ files }) => files.length > 0);
}
