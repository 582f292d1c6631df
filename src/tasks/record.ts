import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import { STRATEGIES } from '../config/defaults.ts';
import { gitFolderOf } from '../git/worktrees.ts';
import { pullRequestSchema } from '../github/pull-request.ts';
import { standingSchema } from '../hosts/standing.ts';
import { statePath } from '../store/paths.ts';
import { loadRecord, loadRecords, type Warn } from '../store/read.ts';

export const tasksFolder = (): string => statePath('tasks');

/** How to land a task. What is left out comes from the settings. */
export const mergeOptionsSchema = z.object({
  strategy: z.optional(z.enum(STRATEGIES)),
  keep: z.optional(z.boolean()),
  push: z.optional(z.boolean()),
  message: z.optional(z.string()),
});

export type MergeOptions = z.infer<typeof mergeOptionsSchema>;

/** The user's word that a task is to land when it can, and how far that has got. */
const autoSchema = z.object({
  /** New each time that it is asked for, so that work on an earlier request changes nothing. */
  id: z.string(),
  asked_at: z.string(),
  via: z.enum(['merge', 'pr']),
  options: mergeOptionsSchema,
  /** The tmux server that holds the environment of whoever asked. */
  socket: z.string(),
  step: z.enum(['waiting', 'testing', 'handed_back', 'stopped']),
  reason: z.nullable(z.string()),
  /** How often it has been handed back. */
  attempts: z.int(),
  /** What its agent has been told of. */
  sent: z.array(z.string()),
  /** When to look at it next, in milliseconds. */
  not_before: z.optional(z.number()),
  /** When it last pushed to its pull request. */
  pushed_at: z.optional(z.number()),
  /** How often in a row gh has failed. */
  failures: z.optional(z.int()),
  /** It was asked for with the task, so there is nothing to land until a turn has ended. */
  after_turn: z.optional(z.boolean()),
  /** Its environment went down with tmux. */
  needs_restore: z.optional(z.boolean()),
  stopped_at: z.optional(z.string()),
  /** The user has been told that it has stopped. */
  notified: z.optional(z.boolean()),
});

export type Auto = z.infer<typeof autoSchema>;

const onHostSchema = z.partial(
  z.extend(standingSchema, { offline_since: z.string(), is_missing: z.boolean() }),
);

/** Fields that a later release adds are kept. */
export const taskSchema = z.looseObject({
  schema_version: z.literal(1),
  /** Random, so that a later task of the same name inherits nothing. */
  id: z.string().check(z.regex(/^[\w-]+$/)),
  name: z.string(),
  kind: z.string(),
  agent: z.string(),
  repository: z.object({ name: z.string(), commonDir: z.string(), root: z.string(), bare: z.boolean() }),
  directory: z.string(),
  branch: z.string(),
  /** `ad` made the branch, and so may delete it. */
  owns_branch: z.boolean(),
  base: z.string(),
  /** The first of its ten ports. */
  port: z.int(),
  /** The tmux server that its window was opened on. */
  tmux_socket: z.nullable(z.string()),
  created_at: z.string(),
  /** Its work up to `tip` has landed as `commit`, and the task was kept. */
  landed: z.optional(z.object({ tip: z.string(), commit: z.string() })),
  auto: z.optional(autoSchema),
  /** It came through the queue, so nobody may be watching it. */
  queued_at: z.optional(z.string()),
  /** When it was rewound to a turn that had been cut short. */
  rewound_to_cut_at: z.optional(z.string()),
  /** The name that the task had whose work it began with. */
  fork_of: z.optional(z.string()),
  /** The job that it is one of several tries at. */
  rivals: z.optional(z.object({ id: z.string(), name: z.string() })),
  /** The rival that has landed, while this one has yet to be removed. */
  beaten_by: z.optional(z.string()),
  /** The address of the GitHub issue that its pull request closes. */
  issue: z.optional(z.string()),
  /** An agent made it: the task or session that the user started, and how many steps lead from there. */
  made_by: z.optional(z.object({ root: z.string(), depth: z.int() })),
  /** The user has put it aside, until its window is next opened. */
  parked: z.optional(z.boolean()),
  /** What its branch was called before it was renamed, as older checkpoints still have it. */
  former_branches: z.optional(z.array(z.string())),
  /** Its base is another task's branch, and this is the commit of that which it was last put on. */
  stacked_at: z.optional(z.string()),
  /** Its parent has landed or been rebased, and it has yet to follow, onto this branch. */
  restack_onto: z.optional(z.string()),
  /** The parent's branch that it has left, which its pull request may still name. */
  former_base: z.optional(z.string()),
  /** The removed tasks whose commits it has kept, by id and nearest first. They may come back. */
  former_parents: z.optional(z.array(z.string())),
  /** As GitHub last described it. */
  pull_request: z.optional(pullRequestSchema),
  /** The last commit of that pull request, once it is merged. It may lack some of the task's, or have others'. */
  merged_head: z.optional(z.string()),
  /** The machine that has its worktree. `directory` is then where that would be here. */
  host: z.optional(z.string()),
  /** What its repository is called on hosts. */
  mirror: z.optional(z.string().check(z.regex(/^[\w-]+$/))),
  /** The commit that its branch here last had from the host. */
  fetched: z.optional(z.string()),
  /** As its host last told. */
  on_host: z.optional(onHostSchema),
  /** Where its commits go, if it took up a pull request from a fork. */
  fork: z.optional(z.object({ remote: z.string(), branch: z.string() })),
});

export type Task = z.infer<z.ZodMiniObject<typeof taskSchema.shape>>;

export type RemoteTask = Task & { host: string };

export const isRemote = (task: Task | undefined): task is RemoteTask => task?.host !== undefined;

export function taskPath(task: Task): string {
  return statePath('tasks', `${task.id}.json`);
}

export function loadTasks(warn: Warn): Task[] {
  return loadRecords(tasksFolder(), taskSchema, warn);
}

/** As it is now; nothing if it has been removed. */
export function reloadTask(task: Task): Task | undefined {
  return loadRecord(taskPath(task), taskSchema, () => {});
}

export function forgetTask(task: Task): void {
  rmSync(taskPath(task), { force: true });
}

/** The other tries at the same job. */
export function rivalsOf({ id, rivals }: Task, tasks: Task[]): Task[] {
  return rivals ? tasks.filter((other) => other.rivals?.id === rivals.id && other.id !== id) : [];
}

/** What every pane of the task has in its environment. */
export function taskVariables(task: Task): Record<string, string> {
  return { AD_TASK: task.name, AD_WORKTREE: task.directory, AD_PORT: String(task.port) };
}

/** Its repository has gone, or another stands in that place which has never had its worktree. */
export function hasLostRepository({ repository: { commonDir }, directory }: Task): boolean {
  const gitDir = gitFolderOf(directory);
  return !existsSync(gitDir ? join(commonDir, 'worktrees', basename(gitDir)) : commonDir);
}

/** Why a task that was kept, and has not changed since, is not ready. */
export const LANDED = 'it has landed';
