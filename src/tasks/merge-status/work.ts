import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { Failure } from '../../errors.ts';
import type { DryMerge } from '../../git/dry-merge.ts';
import { mergeWork } from '../../git/landed.ts';
import { git } from '../../git/run.ts';
import { type Scratch, scratchCommit, workingTree } from '../../git/snapshot.ts';
import { changesSinceFork, type GitStatus, readStatus } from '../../git/status.ts';
import { operationInProgress } from '../../git/worktrees.ts';
import { caller } from '../../host/caller.ts';
import { ifPresent } from '../../host/files.ts';
import type { Task } from '../record.ts';
import type { Cache } from './cache.ts';
import { type ChangedPaths, changedPathsOf } from './changed-paths.ts';

interface Tip {
  commit: string;
  tree: string;
}

/** What one look at a repository shares between its tasks. */
export interface Survey {
  cwd: string;
  branches: Map<string, Tip>;
  cache: Cache;
  scratch: Scratch;
}

/** All that a task has done, committed or not. */
export interface Work {
  /** Changes whenever its commit or its files do. */
  id: string;
  changedPaths: ChangedPaths;
  /** With uncommitted work this is costly, and so is made only when it must be. */
  commit(): Promise<string>;
  task: Task;
  ahead: number;
  behind: number;
  dirty: boolean;
  /** What has taken its worktree off its branch, such as a rebase that stopped at a conflict. */
  operation: string | undefined;
  /** The tip of its branch; nothing if that is gone, or the worktree is elsewhere. */
  tip: Tip | undefined;
  base: Tip & { changedPaths: ChangedPaths };
  /** Its merge with the base, whose tree lasts as long as the scratch store. */
  merge(): Promise<DryMerge>;
}

const LARGEST_READ = 1024 * 1024;
const changes = z.array(z.object({ path: z.string(), kind: z.enum(['added', 'deleted', 'modified']) }));
const divergenceSchema = z.object({ ahead: z.int(), behind: z.int(), ours: changes, theirs: changes });
const mergeSchema = z.object({ tree: z.string(), conflicts: z.array(z.string()) });

export async function readBranches(cwd: string): Promise<Map<string, Tip>> {
  const format = '--format=%(refname:lstrip=2) %(objectname) %(tree)';
  const lines = (await git(cwd, ['for-each-ref', format, 'refs/heads'])).split('\n');
  return new Map(
    lines
      .map((line) => line.split(' '))
      .map(([name = '', commit = '', tree = '']) => [name, { commit, tree }]),
  );
}

export async function readWork(task: Task, { cwd, branches, cache, scratch }: Survey): Promise<Work> {
  const { directory } = task;
  const [base, tip] = [branches.get(task.base), branches.get(task.branch)];
  if (!base) throw new Failure(`its base, ${task.base}, is gone`);
  // Without this file git would answer for whatever repository lies above.
  const status = existsSync(join(directory, '.git')) ? await readStatus(directory) : undefined;
  const head = status?.head ?? tip?.commit;
  if (!head || head === '(initial)') throw new Failure(`its branch, ${task.branch}, is gone`);
  const { ahead, behind, ours, theirs } = await cache.remember(
    ['divergence', base.commit, head],
    divergenceSchema,
    () => divergence(cwd, base.commit, head),
  );
  const uncommitted = status?.changes.length ? status : undefined;
  const snapshot = async () => {
    if (!uncommitted) return head;
    const tree = await workingTree(directory, { scratch, unstaged: uncommitted.unstaged });
    return scratchCommit(cwd, tree, [head], 'uncommitted work', scratch.env);
  };
  const commit = once(snapshot);
  const present = status ? directory : cwd;
  return {
    task,
    ahead,
    behind,
    dirty: uncommitted !== undefined,
    operation: status && tip?.commit !== head ? await operationInProgress(directory) : undefined,
    tip: tip?.commit === head ? tip : undefined,
    id: uncommitted ? fingerprint(directory, uncommitted) : head,
    changedPaths: changedPathsOf([...ours, ...(uncommitted?.changes ?? [])]),
    commit,
    base: { ...base, changedPaths: changedPathsOf(theirs) },
    merge: once(async () =>
      mergeWork(present, base.commit, await commit(), { earlier: task.landed, scratch }),
    ),
  };
}

function once<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => (result ??= work());
}

async function divergence(
  cwd: string,
  base: string,
  head: string,
): Promise<z.infer<typeof divergenceSchema>> {
  const counts = await git(cwd, ['rev-list', '--left-right', '--count', `${base}...${head}`]);
  const [behind = 0, ahead = 0] = counts.split('\t').map(Number);
  return {
    ahead,
    behind,
    ours: ahead > 0 ? await changesSinceFork(cwd, base, head) : [],
    theirs: behind > 0 ? await changesSinceFork(cwd, head, base) : [],
  };
}

/** Stands for the tree of a dirty worktree, at far less cost than writing it. */
function fingerprint(directory: string, { head, changes }: GitStatus): string {
  const hash = createHash('sha256').update(head);
  for (const { path, kind } of changes) {
    const file = join(directory, path);
    const stats = ifPresent(() => lstatSync(file));
    hash.update(`\0${path}\0${kind} ${stats?.mode} ${stats?.size}\0`);
    const isSmallFile = stats?.isFile() && stats.size <= LARGEST_READ;
    hash.update((isSmallFile && ifPresent(() => readFileSync(file))) || `${stats?.ctimeMs}`);
  }
  return hash.digest('hex');
}

export function mergeWithBase(work: Work, { cache }: Survey): Promise<DryMerge> {
  const key = ['merge', work.base.commit, work.id, work.task.landed?.commit ?? ''];
  return cache.remember(key, mergeSchema, async () => mergeSchema.parse(await work.merge()));
}

/** The tree of its files as they are. */
export async function treeOfWork(work: Work, { cwd, cache, scratch }: Survey): Promise<string> {
  if (work.tip && !work.dirty) return work.tip.tree;
  return cache.remember(['tree', work.id], z.string(), async () =>
    git(cwd, ['rev-parse', `${await work.commit()}^{tree}`], { env: scratch.env }),
  );
}

export async function fewAtOnce<T>(items: T[], work: (item: T) => Promise<void>): Promise<void> {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) if (!caller().signal.aborted) await work(item);
  };
  await Promise.all(Array.from({ length: Math.min(8, availableParallelism() + 1) }, worker));
}
