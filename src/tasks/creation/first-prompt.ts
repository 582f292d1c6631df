import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { statePath } from '../../store/paths.ts';
import { loadRecord } from '../../store/read.ts';
import { saveRecord } from '../../store/write.ts';

// Nobody is there to type a queued task's prompt again, so it is kept until its agent has taken it.

const schema = z.object({
  schema_version: z.literal(1),
  prompt: z.string(),
  skill: z.optional(z.object({ name: z.string(), subject: z.string() })),
});
type FirstPrompt = Omit<z.infer<typeof schema>, 'schema_version'>;

const pathOf = (id: string): string => statePath('prompts', `${id}.json`);

export function keepFirstPrompt(id: string, first: FirstPrompt): void {
  saveRecord(pathOf(id), { schema_version: 1, ...first }, { fsync: false });
}

export function firstPromptOf(id: string): FirstPrompt | undefined {
  return loadRecord(pathOf(id), schema, () => {});
}

export function dropFirstPrompt(id: string): void {
  rmSync(pathOf(id), { force: true });
}
