import { existsSync } from 'node:fs';
import { loadProject, type Project } from '../../config/load.ts';
import { ensureGitHooks, neededHooks } from '../../gates/git-hooks/install.ts';
import { carryHooksInto } from '../../gates/git-hooks/keep.ts';
import { runnerPath } from '../../gates/git-hooks/layout.ts';
import { canBeProbed, probeHook } from '../../gates/git-hooks/probe.ts';
import { everyoneMarker, isTaskWorktree, markTaskWorktree } from '../../gates/scope.ts';
import { findCheckout, type Repository } from '../../git/repository.ts';
import { listWorktrees } from '../../git/worktrees.ts';
import { isRetired } from '../../setup/retired.ts';
import type { Task } from '../../tasks/record.ts';
import { about, broken, type Finding, fine, note, type Repair, warning } from '../finding.ts';
import { knownRepositories, labelOf, quietly, tasksIn } from '../known.ts';

export async function checkGitHooks(): Promise<Finding[]> {
  if (isRetired()) return [note('taken out by "ad uninstall"')];
  const findings: Finding[] = [];
  for (const repository of await knownRepositories()) findings.push(...(await checkRepository(repository)));
  return findings.length > 0
    ? findings
    : [note('none yet; the first "ad new" or "ad init" in a repository installs them')];
}

async function checkRepository(repository: Repository): Promise<Finding[]> {
  const tasks = tasksIn(repository);
  const isForEveryone = existsSync(everyoneMarker(repository));
  if (tasks.length === 0 && !isForEveryone) return [];
  const project = await loadProject(repository, quietly).catch(() => undefined);
  if (!project) return [{ subject: repository.name, ...note('not tried, because the settings are broken') }];

  const findings: Finding[] = [];
  for (const [index, { directory, bare }] of (await listWorktrees(repository)).entries()) {
    const task = tasks.find((each) => each.directory === directory);
    if (bare || !existsSync(directory) || !(task || isForEveryone)) continue;
    const subject = task ? labelOf(task) : index === 0 ? repository.name : directory;
    findings.push(await about(subject, () => checkWorktree(project, directory, task)));
  }
  return findings;
}

async function checkWorktree(project: Project, directory: string, task: Task | undefined): Promise<Finding> {
  const { repository } = project;
  const gitDir = (await findCheckout(directory))?.gitDir;
  if (!gitDir) return note('not tried, because it is no longer a checkout');
  if (task && !isTaskWorktree(gitDir)) {
    const repair = {
      did: `marked the worktree of ${labelOf(task)}`,
      run: () => markTaskWorktree(gitDir, task.id),
    };
    return broken("the mark of a task's worktree is missing, so the gates pass it over", { repair });
  }
  const repair = reinstalling(project);
  if (!existsSync(runnerPath(repository))) return broken(`${runnerPath(repository)} is missing`, { repair });
  if (!canBeProbed(repository))
    return warning('an earlier ad installed them, and they cannot be tried until they are renewed', {
      repair,
    });

  const hooks = neededHooks(project);
  const faults = await Promise.all(hooks.map((hook) => probeHook(repository, directory, hook)));
  const failing = hooks.filter((_, at) => faults[at]);
  if (failing.length === 0) return fine(`the gates answer in ${hooks.join(', ')}`);
  return broken(`no gate answers in ${failing.join(', ')}: ${faults.find(Boolean)}`, { repair });
}

function reinstalling(project: Project): Repair {
  const { repository } = project;
  return {
    did: `installed the git hooks in ${repository.root} again`,
    async run() {
      await ensureGitHooks(project);
      await carryHooksInto(repository, ...tasksIn(repository).map(({ directory }) => directory));
    },
  };
}
