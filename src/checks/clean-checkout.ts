import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { eraseWorktree, isAnothers } from '../checkouts/erase.ts';
import { copyIncluded, stampOfIncluded } from '../checkouts/included.ts';
import { tidyAbove, withWorktreesLock, worktreesFolder } from '../checkouts/places.ts';
import type { ProjectCommand } from '../config/commands.ts';
import { inferCommand } from '../config/commands.ts';
import type { Project } from '../config/load.ts';
import { filesIn } from '../config/project-files.ts';
import { Failure } from '../errors.ts';
import { treeOf } from '../git/branches.ts';
import { readConfig } from '../git/config.ts';
import type { Repository } from '../git/repository.ts';
import { askGit, entries, type GitOptions, git, tryGit, WITHOUT_HOOKS } from '../git/run.ts';
import { workingTree } from '../git/snapshot.ts';
import { addWorktree, gitFolderOf, listWorktrees, operationInProgress, WHOLE } from '../git/worktrees.ts';
import { isWithin, readText, realPath } from '../host/files.ts';
import { digest } from '../store/digest.ts';
import { withLock } from '../store/lock.ts';
import { statePath } from '../store/paths.ts';
import { writeAtomically } from '../store/write.ts';
import { failureExcerpt } from '../text/excerpt.ts';
import { abridge } from '../text/plain.ts';
import { shellWord } from '../text/shell.ts';
import { runCommand, timeoutOf } from './command.ts';
import { describeChanges, isolatedIn, leadsInto, otherCheckouts } from './environment.ts';
import {
  forgetInstall,
  inputsOfInstall,
  installedPaths,
  pathOf,
  recordInstall,
  restoreInstall,
  trackedFiles,
} from './installed.ts';
import { requireLocalPackages } from './local-packages.ts';
import { latestRun } from './records.ts';
import type { TestRequest, TestResult } from './run.ts';
import { openLog, runTests, whereIs } from './run.ts';
import { checkOutSubmodules } from './submodules.ts';
import { runningEveryTest, toolSettings } from './tool-settings.ts';

/** Tells our own git hooks that the gates have been passed. */
export const LANDING: GitOptions = { env: { AD_LANDING: '1' } };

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

function placeOfCleanCheckout(project: Project): string {
  const { repository } = project;
  const usual = join(worktreesFolder(project), FOLDER_NAME);
  // Node, Cargo and others look in the folders above for packages and settings.
  if (!repository.bare && isWithin(usual, repository.root))
    return realPath(statePath('checkouts', digest(repository.commonDir), FOLDER_NAME));
  return isAnothers(repository, usual) ? `${usual}-${digest(repository.commonDir)}` : usual;
}

/** A merge checks out twice. */
const conversionsSeen = new WeakMap<Project, string>();

/** Makes the repository's one clean checkout hold all of a commit, and nothing else but installed dependencies. */
export async function checkOutClean(project: Project, commit: string): Promise<string> {
  const { repository } = project;
  const checkout = placeOfCleanCheckout(project);
  const settings = [...WHOLE, ...WITHOUT_HOOKS];
  const stampFile = () => join(gitFolderOf(checkout) ?? checkout, 'ad-conversions');
  const conversions = conversionsSeen.get(project) ?? (await stampOfConversions(repository));
  conversionsSeen.set(project, conversions);
  const reuse = async () => {
    // Without this file git would act on whatever repository lies above.
    if (!existsSync(join(checkout, '.git')) || (await operationInProgress(checkout))) return false;
    // git does not write an unchanged file again when the rules for its line endings or its filter change.
    const [stamp, madeFrom = ''] = readText(stampFile())?.split(' ') ?? [];
    const attributes = ['diff-tree', '-r', '--name-only', madeFrom, commit, '--', ':(glob)**/.gitattributes'];
    if (stamp !== conversions || (await git(repository.commonDir, attributes))) return false;
    const flags = ['--quiet', '--force', '--detach', '--no-recurse-submodules'];
    await git(checkout, [...settings, '-c', 'core.fileMode=true', 'checkout', ...flags, commit], LANDING);
    const [marks] = await Promise.all([
      askGit(checkout, ['ls-files', '-z', '-v']),
      eraseUntracked(checkout, installedPaths(checkout)),
    ]);
    // Any other mark is on a file that git was told to leave out or to overlook.
    return marks !== undefined && entries(marks).every((entry) => entry.startsWith('H'));
  };
  // A merge that was killed may have left it in any state, and nobody's work is in it.
  if (await reuse().catch(() => false)) return checkout;
  await withWorktreesLock(repository, async () => {
    eraseWorktree(repository, checkout);
    const elsewhere = await findCleanCheckout(repository);
    if (elsewhere && !isAnothers(repository, elsewhere)) eraseWorktree(repository, elsewhere);
    await addWorktree(repository, checkout, ['--detach', commit], settings);
  });
  writeAtomically(stampFile(), `${conversions} ${commit}`, { fsync: false });
  return checkout;
}

/** The user's own say in how git writes a file. */
async function stampOfConversions({ commonDir }: Repository): Promise<string> {
  const settings = await readConfig(commonDir, '^(core\\.(autocrlf|eol|symlinks|attributesfile)$|filter\\.)');
  return digest(...settings.flat(), readText(join(commonDir, 'info', 'attributes')) ?? '');
}

async function eraseUntracked(checkout: string, keep: string[] = []): Promise<void> {
  const kept = keep.map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, '\\$&')}`);
  await git(checkout, ['clean', '--quiet', '-ffdx', ...kept]);
}

/**
 * The verdict that a stranger would get on a commit: from a whole clone, with the included files and the set-up.
 * The caller holds the merge lock, and has seen that the project's commands are trusted.
 */
export async function testInCleanCheckout(
  project: Project,
  commit: string,
  commands: ProjectCommand[],
  { mayReuse, ...request }: Omit<TestRequest, 'command' | 'tree'> & { mayReuse?: boolean },
): Promise<TestResult | 'passed before'> {
  const { repository } = project;
  const steps = commands.map(({ command }) => command);
  const command = steps.pop() ?? '';
  const [tree, included] = await Promise.all([
    treeOf(repository.commonDir, commit),
    stampOfIncluded(project),
  ]);
  const inputs = digest(included, ...steps, ...toolSettings());
  const last = latestRun(repository, tree, command);
  if (mayReuse && last?.passed && last.place === 'clean' && last.inputs === inputs) return 'passed before';

  const directory = await checkOutClean(project, commit);
  // The user may have told git to leave pointers in place of large files.
  if (existsSync(join(repository.commonDir, 'lfs', 'objects'))) await tryGit(directory, ['lfs', 'checkout']);
  const own = request.env && { ...request.env, AD_WORKTREE: directory };
  const [tracked, changes] = await Promise.all([trackedFiles(directory), isolatedIn(repository, directory)]);
  await requireNoLinkAway(repository, directory, tracked);
  const isolated = await runningEveryTest(tracked, changes);
  // Poetry would keep one virtualenv for this folder, with whatever earlier merges put into it.
  const env = { ...isolated, ...own, POETRY_VIRTUALENVS_IN_PROJECT: 'true' };
  await setUp(project, directory, { tree, tracked }, steps, { ...request, env });
  requireLocalPackages(directory, tracked.map(pathOf));
  const before = steps.length > 0 ? await workingTree(directory) : tree;
  return runTests(project, directory, { ...request, env, command, tree }, { place: 'clean', inputs, before });
}

/** Through such a link the tests would read what no clone has, and the set-up could erase the user's files. */
async function requireNoLinkAway(
  repository: Repository,
  directory: string,
  tracked: string[],
): Promise<void> {
  const links = tracked.filter((entry) => entry.startsWith('120000')).map(pathOf);
  const others = links.length > 0 ? await otherCheckouts(repository, directory) : [];
  const away = links.filter((path) => leadsInto(others, directory, join(directory, path)));
  if (away.length === 0) return;
  throw new Failure('These committed links lead into another checkout, which a clone would not have:', {
    code: 'test',
    fault: 'task',
    details: abridge(away),
    hint: 'Take them out of the commit: git rm --cached <link>',
  });
}

/** Gives the checkout what a task's worktree gets: the included files as they are now, submodules and the set-up. */
async function setUp(
  project: Project,
  directory: string,
  { tree, tracked }: { tree: string; tracked: string[] },
  [first, ...later]: string[],
  { env = {}, show }: Pick<TestRequest, 'env' | 'show'>,
): Promise<void> {
  const run = async (command: string) => {
    const log = openLog('set-up', show);
    const { fault, output } = await runCommand(command, {
      directory,
      env,
      show: log.write,
      timeoutSeconds: timeoutOf(project),
    });
    if (!fault) return;
    throw new Failure(`The set-up for the tests failed: "${command}" ${fault}.`, {
      code: 'setup_failed',
      fault: 'machine',
      details: [...failureExcerpt(output), ...describeChanges(env), ...whereIs(log)],
      hint: `To look into it: cd ${shellWord(directory)}`,
    });
  };
  // What any other command depends on is unknown.
  const recipe = await inferCommand('setup', filesIn(directory));
  const inputs =
    recipe && recipe.command === first && (await inputsOfInstall(directory, { tree, tracked }, recipe));
  const isInstalled = inputs && (await restoreInstall(directory, inputs));
  if (!isInstalled && installedPaths(directory).length > 0) {
    forgetInstall(directory);
    await eraseUntracked(directory);
  }
  await copyIncluded(project, directory);
  await checkOutSubmodules(project.repository, directory, tracked, run);
  if (first && !isInstalled) await (inputs ? recordInstall(directory, inputs, () => run(first)) : run(first));
  for (const command of later) await run(command);
}
