import { currentBranch } from '../../git/branches.ts';
import { askGit } from '../../git/run.ts';
import { isTaskWorktree } from '../scope.ts';
import { isKnown } from '../shell/call.ts';
import type { CheckoutFacts, JudgedCall } from './facts.ts';
import type { GitCall } from './git-call.ts';

export interface StashEntry {
  /** Empty for one that the command has yet to make. */
  commit: string;
  /** As git words it, such as "WIP on main: …". */
  subject: string;
  /** It was made in the agent's worktree. */
  isOwn: boolean;
}

/** A line of a worktree's own reflog of HEAD. */
interface HeadMove {
  time: number;
  commit: string;
  action: string;
}

/** The stash of each repository, which all its worktrees share, as it will be when a call runs. */
export class Stashes {
  private readonly byRepository = new Map<string, StashEntry[]>();

  /** Newest first. */
  async entries(place: CheckoutFacts, home: CheckoutFacts | undefined): Promise<StashEntry[]> {
    const { commonDir } = place.checkout.repository;
    const isAtHome =
      home?.checkout.repository.commonDir === commonDir && isTaskWorktree(home.checkout.gitDir);
    const entries =
      this.byRepository.get(commonDir) ?? (await readStash((isAtHome ? home : place).directory));
    this.byRepository.set(commonDir, entries);
    return entries;
  }

  /** Takes it that the call succeeds. */
  async apply({ git, place, home, isFirst, call }: JudgedCall): Promise<void> {
    if (git?.verb !== 'stash' || !place) return;
    const [action = 'push'] = git.operands;
    if (!/^(push|save|store|pop|drop|branch|clear)$/.test(action)) return;
    const entries = await this.entries(place, home);
    if (action === 'clear') entries.length = 0;
    else if (/^(pop|drop|branch)$/.test(action)) {
      const [entry, ...others] = await namedEntries(git, entries, place);
      if (entry && others.length === 0) entries.splice(entries.indexOf(entry), 1);
    } else {
      // With nothing to save git makes no entry, and a later pop takes the one below.
      const canTell = action !== 'store' && entries.length > 0 && isFirst && call.written.size === 0;
      if (!canTell || (await hasChanges(git, place)))
        entries.unshift({ commit: '', subject: '', isOwn: true });
    }
  }
}

/** The entries that a call could mean: all of them, where its operand cannot be known. */
export async function namedEntries(
  { operands, paths = [] }: GitCall,
  entries: StashEntry[],
  { directory }: CheckoutFacts,
): Promise<StashEntry[]> {
  const name = [...operands, ...paths][operands[0] === 'branch' ? 2 : 1] ?? '0';
  if (!isKnown(name)) return entries;
  const position = /^(?:(?:refs\/)?stash(?:@\{(\d+)\})?|(\d{1,6}))$/.exec(name);
  if (position) return entries.filter((_, index) => index === Number(position[1] ?? position[2] ?? 0));
  const named = await askGit(directory, ['rev-parse', '--quiet', '--verify', '--end-of-options', name]);
  return entries.filter(({ commit }) => commit === named);
}

async function hasChanges(git: GitCall, place: CheckoutFacts): Promise<boolean> {
  const scope = git.has('include-untracked', 'all') ? ['-unormal'] : ['-uno'];
  if (git.has('all')) scope.push('--ignored');
  const paths = git.operands[0] === 'save' ? [] : [...git.operands.slice(1), ...(git.paths ?? [])];
  const args = ['status', '--porcelain', ...scope, '--', ...(paths.every(isKnown) ? paths : [])];
  return (await askGit(git.directory ?? place.directory, args)) !== '';
}

async function readStash(directory: string): Promise<StashEntry[]> {
  const walk = async (ref: string, format: string) => {
    const args = [
      'log',
      '--walk-reflogs',
      '--no-show-signature',
      '--date=unix',
      `--format=${format}`,
      ref,
      '--',
    ];
    const lines = (await askGit(directory, args))?.split('\n').filter(Boolean) ?? [];
    return lines.map((line) => {
      const [selector = '', commits = '', text = ''] = line.split('\0');
      return { time: Number(/\{(\d+)\}$/.exec(selector)?.[1]), commits: commits.split(' '), text };
    });
  };
  const stash = await walk('refs/stash', '%gd%x00%H %P%x00%s');
  if (stash.length === 0) return [];
  const [reflog, branch] = await Promise.all([walk('HEAD', '%gd%x00%H%x00%gs'), currentBranch(directory)]);
  const moves = reflog.map(({ time, commits: [commit = ''], text }) => ({ time, commit, action: text }));
  return stash.map(({ time, commits: [commit = '', parent], text: subject }) => {
    const madeOn = /^(?:WIP on|On) ([^:]+):/.exec(subject)?.[1];
    const here = branchesAt(time, moves, branch);
    const isOwn =
      madeOn === '(no branch)'
        ? here.some((name) => !name || name === parent) && moves.some((move) => move.commit === parent)
        : here.includes(madeOn ?? '');
    return { commit, subject, isOwn };
  });
}

/**
 * What a worktree had checked out during one second. An entry names its branch and not its worktree,
 * but a branch is checked out in only one at a time.
 */
function branchesAt(time: number, moves: HeadMove[], current: string | undefined): (string | undefined)[] {
  let branches = [current];
  for (const move of moves) {
    const left = /^(?:checkout: moving from |Branch: renamed refs\/heads\/)(\S+) to /.exec(move.action)?.[1];
    if (left && move.time >= time) branches = move.time > time ? [left] : [left, ...branches];
  }
  return branches;
}
