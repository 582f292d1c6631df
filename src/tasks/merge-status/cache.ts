import * as z from 'zod/mini';
import type { Repository } from '../../git/repository.ts';
import { digest } from '../../store/digest.ts';
import { statePath } from '../../store/paths.ts';
import { loadRecord } from '../../store/read.ts';
import { saveRecord } from '../../store/write.ts';

const cacheSchema = z.object({ schema_version: z.literal(1), answers: z.record(z.string(), z.unknown()) });

export interface Cache {
  /** The key must name all that the answer depends on, since nothing expires. */
  remember<T>(key: string[], schema: z.ZodMiniType<T>, compute: () => Promise<T>): Promise<T>;
  /** The two halves of `remember`, for answers that are computed many at a time. */
  recall<T>(key: string[], schema: z.ZodMiniType<T>): T | undefined;
  keep(key: string[], answer: unknown): void;
  /** Keeps only what was asked for, so that the file does not grow. */
  save(): void;
}

export function openCache({ commonDir }: Repository): Cache {
  const path = statePath('outlook', `${digest(commonDir)}.json`);
  const stored = loadRecord(path, cacheSchema, () => {})?.answers ?? {};
  const answers: Record<string, unknown> = {};
  let changed = false;
  const recall: Cache['recall'] = (key, schema) => {
    const id = digest(...key);
    answers[id] ??= stored[id];
    return answers[id] === undefined ? undefined : schema.safeParse(answers[id]).data;
  };
  const keep = <T>(key: string[], answer: T): T => {
    changed = true;
    answers[digest(...key)] = answer;
    return answer;
  };
  return {
    recall,
    keep,
    remember: async (key, schema, compute) => recall(key, schema) ?? keep(key, await compute()),
    save() {
      const record = { schema_version: 1, answers };
      try {
        if (changed) saveRecord(path, record, { fsync: false });
      } catch {
        // A sandboxed agent cannot write under HOME, and the answers hold without it.
      }
    },
  };
}
