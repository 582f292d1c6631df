import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { journalPath } from '../store/orphans.ts';
import { saveRecord } from '../store/write.ts';
import { taskSchema } from './record.ts';

const common = { schema_version: z.literal(1), task: taskSchema };

export const entrySchema = z.discriminatedUnion('operation', [
  // `made_at` is where the branch was made, unless it was there before. `whole` once the worktree is checked out.
  z.object({
    ...common,
    operation: z.enum(['new', 'undo']),
    made_at: z.nullable(z.string()),
    whole: z.boolean(),
  }),
  z.object({
    ...common,
    operation: z.literal('rm'),
    git_dir: z.nullable(z.string()),
    tip: z.nullable(z.string()),
  }),
  // `task` is as it was before.
  z.object({ ...common, operation: z.literal('move') }),
  z.object({
    ...common,
    operation: z.literal('rename'),
    to: z.object({ name: z.string(), branch: z.string() }),
  }),
  z.object({
    ...common,
    operation: z.literal('merge'),
    from: z.string(),
    to: z.string(),
    tip: z.string(),
    /** Where its own work ends, if other tasks land with it. */
    commit: z.optional(z.string()),
    keep: z.boolean(),
    started_at: z.optional(z.number()),
  }),
]);

export type JournalEntry = z.infer<typeof entrySchema>;
type Intent = JournalEntry extends infer Each
  ? Each extends JournalEntry
    ? Omit<Each, 'schema_version'>
    : never
  : never;

/** Says what is about to be done, so that the next command can finish it or take it back if this one is killed. */
export function begin(intent: Intent): void {
  saveRecord(journalPath(intent.operation, intent.task.id), { schema_version: 1, ...intent });
}

export function end(operation: JournalEntry['operation'], { id }: JournalEntry['task']): void {
  rmSync(journalPath(operation, id), { force: true });
}
