import { appendFileSync, existsSync } from 'node:fs';
import { strayFilesIn } from '../checkouts/included.ts';
import type { Project } from '../config/load.ts';
import { askGit, entries, git } from '../git/run.ts';
import { workingTree } from '../git/snapshot.ts';
import { ensureStateFolder, statePath } from '../store/paths.ts';
import { failureExcerpt } from '../text/excerpt.ts';
import { abridge } from '../text/plain.ts';
import { runCommand, timeoutOf } from './command.ts';
import { type Changes, describeChanges, isolatedIn } from './environment.ts';
import { recordRun, type TestRun } from './records.ts';
import { withScriptsAround } from './tool-settings.ts';

export interface TestRequest {
  command: string;
  tree: string;
  /** It names the log. With an id, the run is also that task's latest. */
  task?: { id?: string; name?: string };
  env?: Changes;
  /** Gets the output as it comes. */
  show?: (text: string) => void;
  /** All that `show` gets is seen, so short output need not be repeated. */
  isEchoed?: boolean;
}

export interface TestResult extends TestRun {
  /** The worktree changed or went meanwhile, so this says nothing of any tree. */
  isVoid?: boolean;
  /** Nothing if it passed. */
  problem?: { message: string; details: string[]; hint: string };
}

/** As much as a terminal shows at once. */
const SCREEN_LINES = 40;

/** Runs the tests among whatever else a checkout holds, and records the verdict. */
export async function testInWorktree(
  project: Project,
  directory: string,
  request: TestRequest,
): Promise<TestResult> {
  const [isolated, unlike_clone] = await Promise.all([
    isolatedIn(project.repository, directory),
    unlikeClone(project, directory),
  ]);
  const env = { ...isolated, ...request.env };
  return runTests(project, directory, { ...request, env }, { place: 'worktree', unlike_clone });
}

/** What could make the tests pass in this checkout and fail in a clone. */
export async function unlikeClone(project: Project, directory: string): Promise<string[]> {
  const [stray, sparse] = await Promise.all([
    strayFilesIn(project, directory),
    askGit(directory, ['config', '--type=bool', 'core.sparseCheckout']),
  ]);
  return [...(sparse === 'true' ? ['a sparse checkout'] : []), ...abridge(stray, 10)];
}

/** `before` is what the directory holds, if a set-up has made that differ from the tree under test. */
export async function runTests(
  project: Project,
  directory: string,
  { command, tree, task, env = {}, show, isEchoed }: TestRequest,
  { before = tree, ...where }: Pick<TestRun, 'place' | 'inputs' | 'unlike_clone'> & { before?: string },
): Promise<TestResult> {
  const log = openLog(task?.name ?? 'tests', show);
  const { fault, output } = await runCommand(await withScriptsAround(command, directory), {
    directory,
    env,
    show: log.write,
    timeoutSeconds: timeoutOf(project),
  });
  const rewritten = fault ? [] : await filesChangedSince(directory, before);
  const run: TestRun = {
    schema_version: 1,
    ...{ tree, command, ...where, passed: !fault && rewritten.length === 0 },
    ...{ time: new Date().toISOString(), log: log.path, task_tree: tree },
  };
  // In a worktree it may be the agent that has written.
  const isVoid = run.place !== 'clean' && (rewritten.length > 0 || !existsSync(directory));
  if (!isVoid) recordRun(project.repository, run, task?.id);
  if (run.passed) return run;
  if (!fault) {
    const message =
      'The tests passed, but files changed while they ran, so the pass says nothing of this tree.';
    const hint = 'Commit what the tests write, or keep them from writing it, and try again.';
    return { ...run, isVoid, problem: { message, details: abridge(rewritten), hint } };
  }
  const isInSight = isEchoed && output.split('\n', SCREEN_LINES).length < SCREEN_LINES;
  const details = [...(isInSight ? [] : failureExcerpt(output)), ...describeChanges(env), ...whereIs(log)];
  const message = `The tests failed${run.place === 'clean' ? ' in a clean checkout' : ''}: "${command}" ${fault}.`;
  return { ...run, isVoid, problem: { message, details, hint: 'Mend them, then try again.' } };
}

interface Log {
  path: string | null;
  write(text: string): void;
}

/** A file for a command's whole output. */
export function openLog(name: string, show: TestRequest['show']): Log {
  const log: Log = {
    path: statePath('tests', `${name}-${Date.now()}.log`),
    write(text) {
      show?.(text);
      try {
        if (text === '') ensureStateFolder('tests');
        if (log.path) appendFileSync(log.path, text, { mode: 0o600 });
      } catch {
        // The tests must run on a full disk too, and in an agent's sandbox.
        log.path = null;
      }
    },
  };
  log.write('');
  return log;
}

export function whereIs({ path }: Log): string[] {
  return path ? [`The whole output is in ${path}`] : [];
}

/** New files, such as a coverage report, do not count. */
async function filesChangedSince(directory: string, tree: string): Promise<string[]> {
  const now = await workingTree(directory);
  if (now === tree) return [];
  return entries(
    await git(directory, ['diff-tree', '-r', '-z', '--name-only', '--diff-filter=a', tree, now]),
  );
}
