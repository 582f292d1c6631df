import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { loadProject, loadUserSettings, type Project } from '../../config/load.ts';
import { filesIn } from '../../config/project-files.ts';
import type { Settings } from '../../config/schema.ts';
import { messageOf } from '../../errors.ts';
import { currentBranch, localBranches, readBranchNames, resolveCommit } from '../../git/branches.ts';
import { type Checkout, findCheckout } from '../../git/repository.ts';
import { askGit } from '../../git/run.ts';
import { isFolder, isWithin } from '../../host/files.ts';
import type { Warn } from '../../store/read.ts';
import { type Call, isKnown, pathFrom } from '../shell/call.ts';
import type { GitCall } from './git-call.ts';
import type { Stashes } from './stash.ts';

/** A checkout as it will be when a call runs in it. */
export interface CheckoutFacts {
  checkout: Checkout;
  project: Project;
  /** Somewhere in it that exists now. */
  directory: string;
  /** Nothing when it is detached or cannot be known. */
  branch: string | undefined;
  /** What `git switch -` would go back to, once the command has switched. */
  previous?: string;
}

/** The repositories that a command touches, followed through its changes of branch. */
export class RepositoryFacts {
  private readonly byDirectory = new Map<string, CheckoutFacts | undefined>();
  private readonly byGitDir = new Map<string, CheckoutFacts>();
  /** Worktrees that the command makes, and as nothing the repositories that it makes. */
  private readonly planned = new Map<string, CheckoutFacts | undefined>();

  constructor(private readonly warn: Warn) {}

  async placeOf(directory: string | undefined): Promise<CheckoutFacts | undefined> {
    if (directory === undefined) return undefined;
    for (const [top, place] of this.planned) if (isWithin(directory, top)) return place;
    if (!isFolder(directory)) return this.placeOf(dirname(directory));
    if (!this.byDirectory.has(directory)) this.byDirectory.set(directory, await this.load(directory));
    return this.byDirectory.get(directory);
  }

  /** Broken settings must neither switch the gates off nor stop all work, so the defaults stand in. */
  userSettings(): Settings {
    try {
      return loadUserSettings(() => {});
    } catch (error) {
      this.warn(messageOf(error));
      return {};
    }
  }

  private async load(directory: string): Promise<CheckoutFacts | undefined> {
    const [checkout, branch] = await Promise.all([findCheckout(directory), currentBranch(directory)]);
    if (!checkout) return undefined;
    const { repository, gitDir } = checkout;
    const project = await loadProject(repository, () => {}).catch(async (error): Promise<Project> => {
      this.warn(messageOf(error));
      const read = filesIn(repository.root);
      const { defaultBranch } = await readBranchNames(repository);
      return { repository, settings: this.userSettings(), own: {}, base: defaultBranch, defaultBranch, read };
    });
    const place = this.byGitDir.get(gitDir) ?? { checkout, project, directory, branch };
    this.byGitDir.set(gitDir, place);
    return place;
  }

  /** Takes it that the call succeeds. */
  async apply(git: GitCall): Promise<void> {
    if (git.verb === 'init' || git.verb === 'clone') return this.planRepository(git);
    const place = await this.placeOf(git.directory);
    if (!place) return;
    if (git.verb === 'worktree') return this.planWorktree(git, place);
    const moved = await branchAfter(git, place);
    if (moved)
      Object.assign(place, {
        previous: place.branch,
        branch: isKnown(moved.branch) ? moved.branch : undefined,
      });
  }

  private planRepository({ verb, operands, directory }: GitCall): void {
    const named =
      verb === 'init' ? (operands[0] ?? '.') : (operands[1] ?? basename(operands[0] ?? '', '.git'));
    const top = pathFrom(directory, named);
    if (top && !existsSync(`${top}/.git`)) this.planned.set(top, undefined);
  }

  private planWorktree(git: GitCall, from: CheckoutFacts): void {
    const [action, path, start] = git.operands;
    const top = action === 'add' && pathFrom(git.directory, path);
    if (!top) return;
    const branch = git.has('detach') ? undefined : (createdBranch(git) ?? start ?? basename(top));
    this.planned.set(top, { ...from, branch, previous: undefined });
  }
}

function createdBranch(git: GitCall): string | undefined {
  return ['branch', 'reset-branch', 'create', 'force-create', 'orphan'].flatMap(git.values)[0];
}

/** Nothing if the call leaves the branch as it is. */
async function branchAfter(
  git: GitCall,
  place: CheckoutFacts,
): Promise<{ branch: string | undefined } | undefined> {
  const { verb, operands, paths } = git;
  const [first, second] = operands;
  if (verb === 'branch' && git.has('move', 'force-move')) {
    return second === undefined || first === place.branch ? { branch: second ?? first } : undefined;
  }
  if ((verb === 'stash' && first === 'branch') || (verb === 'rebase' && second)) return { branch: second };
  if (verb !== 'checkout' && verb !== 'switch') return undefined;
  if (createdBranch(git) || git.has('detach')) return { branch: createdBranch(git) };
  if (first === undefined || first === 'HEAD' || second !== undefined || paths?.length || git.has('patch'))
    return undefined;
  if (git.has('track')) return { branch: first.replace(/^[^/]+\//, '') };
  if (first === '-' || first === '@{-1}') {
    return {
      branch: place.previous ?? (await askGit(place.directory, ['rev-parse', '--abbrev-ref', '@{-1}'])),
    };
  }
  if (!isKnown(first) || (await localBranches(place.directory)).includes(first)) return { branch: first };
  if (await resolveCommit(place.directory, first)) return { branch: undefined };
  const isFile =
    verb === 'checkout' && (await askGit(git.directory ?? place.directory, ['ls-files', '--', first]));
  return isFile ? undefined : { branch: first };
}

/** What the gates need to know of the session, which they cannot look up themselves. */
export interface PullRequestFacts {
  skillActive: boolean;
  url: string | undefined;
}

/** One call of an agent's command, with all that a gate may ask about it. */
export interface JudgedCall {
  call: Call;
  git: GitCall | undefined;
  /** The checkout that it acts in, if any. */
  place: CheckoutFacts | undefined;
  /** The checkout that the agent is in. */
  home: CheckoutFacts | undefined;
  settings: Settings;
  repositories: RepositoryFacts;
  stashes: Stashes;
  /** Nothing before it in the command can have changed a file. */
  isFirst: boolean;
  pullRequest(): Promise<PullRequestFacts>;
}
