import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { readText } from '../../host/files.ts';
import { statePath } from '../../store/paths.ts';
import { loadRecord, loadRecords, type Warn } from '../../store/read.ts';
import { saveRecord, writeAtomically } from '../../store/write.ts';
import { type Task, taskSchema } from '../record.ts';

// A queued task has no branch, folder or window, so its record lies apart from those of the tasks that have.

const text = z.optional(z.string());

/** How a task is to be started, as far as its own record does not say. */
export const orderSchema = z.object({
  ...{ base: text, branch: text, pr: text, model: text, effort: text },
  /** The task that `base` named, which may be renamed or land meanwhile. */
  parent: z.optional(z.object({ id: z.string(), lands_on: z.string() })),
  fork_of: z.optional(z.object({ id: z.string(), turn: z.optional(z.int()) })),
  agent_arguments: z.array(z.string()),
  skill: z.boolean(),
  setup: z.boolean(),
});
export type Order = z.infer<typeof orderSchema>;

const limit = z.optional(z.number());

const queuedSchema = z.looseObject({
  schema_version: z.literal(1),
  /** As it will be, but for its ports and whatever has changed by then. */
  task: taskSchema,
  order: orderSchema,
  /** The start of its prompt. */
  title: z.nullable(z.string()),
  /** The tasks that have yet to land. `lost` once one has been removed instead, and `itself` where no rival will do. */
  after: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      lost: z.optional(z.boolean()),
      itself: z.optional(z.boolean()),
    }),
  ),
  /** Those that have landed on another task, for which it now waits in their place. Rivals go by their job's id. */
  carried: z.optional(z.array(z.string())),
  /** It has waited for others, so it starts from the newest that is known of its base. */
  follows: z.optional(z.boolean()),
  /** One of those was merged on GitHub, so only the upstream is sure to have it. */
  needs_upstream: z.optional(z.boolean()),
  /** What its repository sets, in place of the user's own settings. */
  limits: z.object({ max_running: limit, max_review: limit, day_usd: limit }),
  /** Where tmux holds the environment of whoever queued it, and the pane that they were in. */
  environment: z.object({ socket: z.string(), name: z.string(), pane: text }),
  /** The item of a list that it was made from. */
  item: text,
  needs_restore: z.optional(z.boolean()),
  /** Why it could not be started. */
  problem: text,
  /** What the user was last told of it. */
  notified: text,
  removed_at: text,
});
export type Queued = z.infer<z.ZodMiniObject<typeof queuedSchema.shape>>;

export const queueFolder = (): string => statePath('queue');
const removedFolder = (): string => statePath('queue-removed');
const pathIn = (folder: string, { id }: Pick<Task, 'id'>): string => `${folder}/${id}.json`;
/** Apart, since it may be large, and no list needs it. */
const promptPath = ({ id }: Pick<Task, 'id'>): string => statePath('prompts', `${id}.md`);

/** Oldest first. */
export function loadQueued(warn: Warn): Queued[] {
  return loadRecords(queueFolder(), queuedSchema, warn).sort((a, b) =>
    a.task.created_at < b.task.created_at ? -1 : 1,
  );
}

export function reloadQueued(task: Pick<Task, 'id'>): Queued | undefined {
  return loadRecord(pathIn(queueFolder(), task), queuedSchema, () => {});
}

export function saveQueued(queued: Queued): void {
  saveRecord(pathIn(queueFolder(), queued.task), queued);
}

export function savePrompt(task: Task, prompt: string): void {
  writeAtomically(promptPath(task), prompt);
}

export function promptOf(task: Task): string | undefined {
  return readText(promptPath(task));
}

/** For one that has started, or been erased. */
export function forgetQueued(task: Pick<Task, 'id'>): void {
  for (const path of [pathIn(queueFolder(), task), pathIn(removedFolder(), task), promptPath(task)])
    rmSync(path, { force: true });
}

export function setAside(queued: Queued): void {
  saveRecord(
    pathIn(removedFolder(), queued.task),
    Object.assign(queued, { removed_at: new Date().toISOString() }),
  );
  rmSync(pathIn(queueFolder(), queued.task), { force: true });
}

export function putBack(queued: Queued): void {
  saveQueued({ ...queued, removed_at: undefined, notified: undefined });
  rmSync(pathIn(removedFolder(), queued.task), { force: true });
}

/** One that is in both folders was on its way out or back, and still counts as queued. */
export function loadSetAside(warn: Warn): Queued[] {
  return loadRecords(removedFolder(), queuedSchema, warn).filter(({ task }) => !reloadQueued(task));
}

const spentSchema = z.object({ schema_version: z.literal(1), day: z.string(), usd: z.number() });
export type Spent = z.infer<typeof spentSchema>;
const spentPath = (): string => `${queueFolder()}/.spent.json`;

/** What a day had cost when the queue last looked, which takes too long for a list to do. */
export function loadSpent(): Spent | undefined {
  return loadRecord(spentPath(), spentSchema, () => {});
}

export function saveSpent(day: string, usd: number): void {
  const spent: Spent = { schema_version: 1, day, usd };
  saveRecord(spentPath(), spent);
}
