import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { type Repository, repositoryPath } from '../git/repository.ts';
import { namesIn, removeOlderThan } from '../host/files.ts';
import { digest } from '../store/digest.ts';
import { heldLocks, lock } from '../store/lock.ts';
import { loadRecord } from '../store/read.ts';
import { saveRecord } from '../store/write.ts';
import { DAY_MS } from '../text/age.ts';

const KEPT_MS = 90 * DAY_MS;

const runSchema = z.object({
  schema_version: z.literal(1),
  tree: z.string(),
  command: z.string(),
  place: z.enum(['clean', 'worktree']),
  passed: z.boolean(),
  time: z.string(),
  /** The file with its whole output, where one could be written. */
  log: z.nullable(z.string()),
  /** In a clean checkout: a digest of the set-up and the included files. */
  inputs: z.optional(z.string()),
  /** In a worktree: how that differed from a clone, as far as can be seen. */
  unlike_clone: z.optional(z.array(z.string())),
  /** The files of the task that it was for. A merge tests them together with the base's. */
  task_tree: z.optional(z.string()),
  /** In a merge: the task's last commit. */
  task_tip: z.optional(z.string()),
});

export type TestRun = z.infer<typeof runSchema>;

/** In the git folder, because a sandboxed agent can write there and not under HOME. */
export function passesFolder(repository: Repository): string {
  return repositoryPath(repository, 'passes');
}

const tasksFolder = (repository: Repository): string => join(passesFolder(repository), 'tasks');

/** Without its ending, this is the empty file with which release 0.2.0 recorded a pass. */
function runPath(repository: Repository, tree: string, command: string): string {
  return join(passesFolder(repository), `${tree}-${digest(command)}`);
}

/** The latest run of one tree under one command is the one that counts. */
export function latestRun(
  repository: Repository,
  tree: string,
  command: string,
): Pick<TestRun, 'passed' | 'place' | 'inputs' | 'unlike_clone'> | undefined {
  const path = runPath(repository, tree, command);
  return (
    loadRecord(`${path}.json`, runSchema, () => {}) ??
    (existsSync(path) ? { passed: true, place: 'worktree' } : undefined)
  );
}

/** The latest run for each of these tasks that has had one, by its id. */
export function latestRunsOf(tasks: { id: string; repository: Repository }[]): Map<string, TestRun> {
  const folders = new Map(tasks.map(({ repository }) => [repository.commonDir, repository]));
  const tested = new Set([...folders.values()].flatMap((repository) => namesIn(tasksFolder(repository))));
  return new Map(
    tasks.flatMap(({ id, repository }) => {
      const run =
        tested.has(`${id}.json`) &&
        loadRecord(join(tasksFolder(repository), `${id}.json`), runSchema, () => {});
      return run ? [[id, run]] : [];
    }),
  );
}

export function recordRun(repository: Repository, run: TestRun, taskId: string | undefined): void {
  const path = runPath(repository, run.tree, run.command);
  const before = latestRun(repository, run.tree, run.command);
  // A pass in a worktree adds nothing to one in a clean checkout.
  const isNews = !(run.passed && run.place === 'worktree' && before?.passed && before.place === 'clean');
  rmSync(path, { force: true });
  if (isNews) replaceRun(`${path}.json`, run);
  if (taskId) recordRunOfTask(repository, taskId, run);
  for (const folder of [passesFolder, tasksFolder]) removeOlderThan(folder(repository), KEPT_MS);
}

export function recordRunOfTask(repository: Repository, taskId: string, run: TestRun): void {
  replaceRun(join(tasksFolder(repository), `${taskId}.json`), run);
}

/** The old verdict must go even where the disk has no room for the new one. */
function replaceRun(file: string, run: TestRun): void {
  rmSync(file, { force: true });
  saveRecord(file, run, { fsync: false });
}

const RUNNING = 'tests-';

/** Shows a task's tests as running meanwhile, and no longer than this process lives. */
export async function whileTesting<T>({ id }: { id: string }, work: () => Promise<T>): Promise<T> {
  // An agent's sandbox allows no lock, and the tests must run all the same.
  const release = await lock(`${RUNNING}${id}.${crypto.randomUUID()}`).catch(() => undefined);
  return work().finally(release);
}

/** The ids of the tasks whose tests are running. */
export function tasksInTests(): Set<string> {
  return new Set(heldLocks(RUNNING).map((name) => name.slice(0, name.indexOf('.'))));
}

export type TestsOutcome = 'passed' | 'failed' | 'running' | null;

export function passedOrFailed(run: TestRun | undefined): TestsOutcome {
  return run ? (run.passed ? 'passed' : 'failed') : null;
}
