import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import { type ProjectCommand, setupCommands } from '../../config/commands.ts';
import type { Project } from '../../config/load.ts';
import { Failure } from '../../errors.ts';
import { testsRunOn } from '../../gates/rules/test.ts';
import { type CommandOptions, runCommand } from '../../gates/tests/command.ts';
import { timeoutOf } from '../../gates/tests/run.ts';
import type { Repository } from '../../git/repository.ts';
import { entries, type GitOptions, git } from '../../git/run.ts';
import { listWorktrees, operationInProgress } from '../../git/worktrees.ts';
import { digest } from '../../store/digest.ts';
import { withLock } from '../../store/lock.ts';
import { loadRecord, type Warn } from '../../store/read.ts';
import { saveRecord } from '../../store/write.ts';
import { requirePass, runTaskTests } from '../checks.ts';
import { ifTrusted, submoduleSteps } from '../creation/setup.ts';
import { copyIncluded, ignoredFilesIn } from '../included.ts';
import { tidyAbove, withWorktreesLock, worktreesFolder } from '../places.ts';
import type { Progress, StepReport } from '../progress.ts';
import { type Task, taskVariables } from '../record.ts';
import { eraseWorktree, isAnothers } from '../rollback.ts';

type Where = Pick<CommandOptions, 'directory' | 'env'>;

/** Tells our own git hooks that the gates have been passed. */
export const LANDING: GitOptions = { env: { AD_LANDING: '1' } };
/** The user's hooks are for their own checkouts. */
export const WITHOUT_HOOKS = ['-c', 'core.hooksPath=/dev/null'];

/** No task's name can start with an underscore. */
const FOLDER_NAME = '_landing';

/** A repository has one clean checkout, and one merge at a time. */
export function withMergeLock<T>(
  repository: Repository,
  work: () => Promise<T>,
  onWait?: () => void,
): Promise<T> {
  let isKnown = false;
  const whileHeld = () => {
    if (!isKnown) onWait?.();
    isKnown = true;
  };
  return withLock(`merge-${digest(repository.commonDir)}`, work, { whileHeld });
}

/** Wherever the settings put it when it was made. */
export async function findCleanCheckout(repository: Repository): Promise<string | undefined> {
  const [, ...linked] = await listWorktrees(repository);
  return linked.find(({ directory, branch }) => basename(directory).startsWith(FOLDER_NAME) && !branch)
    ?.directory;
}

export function removeCleanCheckout(repository: Repository, checkout: string): Promise<void> {
  return withMergeLock(repository, () =>
    withWorktreesLock(repository, async () => {
      eraseWorktree(repository, checkout);
      tidyAbove(checkout);
    }),
  );
}

/** Checks a commit out in the repository's one landing worktree, which keeps its installed dependencies. */
export async function checkOutClean(project: Project, commit: string): Promise<string> {
  const { repository } = project;
  const usual = join(worktreesFolder(project), FOLDER_NAME);
  const checkout = isAnothers(repository, usual) ? `${usual}-${digest(repository.commonDir)}` : usual;
  const reuse = async () => {
    // Without this file git would act on whatever repository lies above.
    if (!existsSync(join(checkout, '.git')) || (await operationInProgress(checkout))) return false;
    await git(checkout, [...WITHOUT_HOOKS, 'checkout', '--quiet', '--force', '--detach', commit], LANDING);
    await git(checkout, ['clean', '--quiet', '-ffd']);
    return true;
  };
  // A merge that was killed may have left it in any state, and nobody's work is in it.
  if (await reuse().catch(() => false)) return checkout;
  await withWorktreesLock(repository, async () => {
    eraseWorktree(repository, checkout);
    await git(
      repository.commonDir,
      [...WITHOUT_HOOKS, 'worktree', 'add', '--quiet', '--detach', checkout, commit],
      LANDING,
    );
  });
  return checkout;
}

/** Gives the checkout what a task's worktree gets: the included files as they are now, submodules and the set-up. */
async function setUpCleanCheckout(project: Project, where: Where, note: Warn): Promise<void> {
  const checkout = where.directory;
  const { included } = await ignoredFilesIn(project.repository, checkout);
  for (const path of included) rmSync(join(checkout, path), { recursive: true, force: true });
  await copyIncluded(project.repository, checkout);
  // Earlier tests may have written to a submodule's files.
  await runSteps(
    project,
    where,
    submoduleSteps(checkout).map((step) => `${step} --force`),
  );
  const commands = await setupCommands(project, checkout);
  const steps = ifTrusted(project, commands, note);
  // What a configured set-up depends on is unknown, so it always runs.
  const recipe = project.settings.worktrees?.setup ? undefined : commands[0];
  if (steps) await unlessInstalled(checkout, recipe, () => runSteps(project, where, steps));
}

async function runSteps(project: Project, where: Where, steps: string[]): Promise<void> {
  for (const command of steps) {
    const { fault, tail } = await runCommand(command, {
      ...where,
      timeoutSeconds: timeoutOf(project),
    });
    if (!fault) continue;
    throw new Failure(`The set-up for the tests failed: "${command}" ${fault}.`, {
      code: 'setup_failed',
      fault: 'machine',
      details: tail,
      hint: `To look into it: cd ${where.directory}`,
    });
  }
}

/** Tests what a merge would put on the base, here or on GitHub. The caller holds the repository's merge lock. */
export async function testMerge(
  project: Project,
  task: Task,
  commit: string,
  report: StepReport,
  { note }: Progress,
): Promise<void> {
  if (!testsRunOn(project, 'merge')) return report.skip('Not tested, because test.on leaves out "merge".');
  await requirePass(project, task, commit, report, async (tests) => {
    const directory = await checkOutClean(project, commit);
    await setUpCleanCheckout(
      project,
      { directory, env: { ...taskVariables(task), AD_WORKTREE: directory } },
      note,
    );
    return runTaskTests(project, task, tests, { directory, show: report.output });
  });
}

/** What decides an install besides the lock file. As a pathspec, each matches in any folder. */
const MANIFESTS = ['*package.json', '*.npmrc', '*.yarnrc.yml', '*pyproject.toml', '*Cargo.toml', '*go.mod'];

const installSchema = z.object({
  schema_version: z.literal(1),
  inputs: z.string(),
  /** The untracked files and folders that the checkout had afterwards. */
  outputs: z.array(z.string()),
});

/** Calls `install` unless the checkout still holds what the same recipe made from the same files. */
async function unlessInstalled(
  checkout: string,
  recipe: ProjectCommand | undefined,
  install: () => Promise<void>,
): Promise<void> {
  // In the checkout's own git folder, the record goes when the checkout does.
  const path = join(await git(checkout, ['rev-parse', '--absolute-git-dir']), 'ad-installed.json');
  const inputs =
    recipe?.file &&
    digest(recipe.command, await git(checkout, ['ls-files', '--stage', '--', recipe.file, ...MANIFESTS]));
  const last = loadRecord(path, installSchema, () => {});
  if (last && last.inputs === inputs && last.outputs.every((name) => existsSync(join(checkout, name))))
    return;
  rmSync(path, { force: true });
  await install();
  if (!inputs) return;
  const outputs = entries(await git(checkout, ['ls-files', '-z', '--others', '--directory']));
  const record: z.infer<typeof installSchema> = { schema_version: 1, inputs, outputs };
  saveRecord(path, record);
}
