import { localBranches, resolveCommit } from '../../git/branches.ts';
import { isFolder, isWithin, realPath } from '../../host/files.ts';
import { oneLine } from '../../text/plain.ts';
import { isDisposable } from '../commands/disposable.ts';
import type { CheckoutFacts, JudgedCall } from '../commands/facts.ts';
import type { GitCall } from '../commands/git-call.ts';
import { parseOptions } from '../commands/options.ts';
import { namedEntries } from '../commands/stash.ts';
import { isProtected } from '../protected.ts';
import {
  type Call,
  CURRENT_BRANCH,
  isKnown,
  pathFrom,
  replaceUnknown,
  SOME_FILES,
  UNKNOWN,
} from '../shell/call.ts';
import type { Verdict } from '../verdict.ts';

/** What a call would destroy, and a way to the same end that destroys nothing. */
type Harm = [what: string, instead: string];

const DISCARDS: Harm = ['This discards every uncommitted change.', 'git stash'];
const DISCARDS_UNKNOWN: Harm = [
  'This discards the uncommitted changes of files that cannot be known beforehand.',
  'git stash, or name the files',
];

/** A pattern that takes whatever a folder has, or all of a kind. */
const WHOLE_FOLDER = /(^|\/)\*[^/]*$/;

/** What cannot be taken back is for the user to allow. */
export async function judgeDestructive(step: JudgedCall): Promise<Verdict | undefined> {
  if (step.settings.gates?.destructive === false) return undefined;
  const harm = step.git ? await harmOfGit(step.git, step) : (harmOfAd(step.call) ?? (await harmOfRm(step)));
  return harm && { gate: 'destructive', decision: 'ask', message: harm[0], hint: `A safer way: ${harm[1]}.` };
}

async function harmOfGit(git: GitCall, step: JudgedCall): Promise<Harm | undefined> {
  const { place } = step;
  const when = (condition: boolean, harm: Harm) => (condition ? harm : undefined);
  const [action] = git.operands;
  if (git.has('dry-run', 'patch', 'interactive')) return undefined;
  switch (git.verb) {
    case 'push':
      return harmOfPush(git, place);
    case 'reset':
      return when(git.has('hard'), [
        'A hard reset discards uncommitted changes.',
        'git reset --keep, or git stash',
      ]);
    case 'clean':
      return when(git.has('force') || git.config.has('clean.requireforce'), [
        'A forced clean deletes untracked files for good.',
        'git stash --include-untracked, or delete the files by name',
      ]);
    case 'checkout':
    case 'switch':
      return (
        when(git.has('force', 'discard-changes') && !git.paths?.length, DISCARDS) ?? harmToFiles(git, place)
      );
    case 'restore':
      return git.has('worktree') || !git.has('staged') ? harmToFiles(git, place) : undefined;
    case 'rm':
      return git.has('force') && !git.has('cached') ? harmToFiles(git, place) : undefined;
    case 'checkout-index':
      return when(git.has('force') && !git.has('prefix') && git.has('all', 'stdin'), DISCARDS);
    case 'read-tree':
      return when(git.has('reset') && git.has('update'), DISCARDS);
    case 'submodule':
      return when(['deinit', 'update'].includes(action ?? '') && git.has('force'), [
        'This discards the uncommitted changes in submodules.',
        'the same without --force',
      ]);
    case 'branch':
    case 'update-ref':
      return when(deletesBranchByForce(git) || (await renamesOverBranch(git, place)), [
        'This deletes a branch whether or not it is merged.',
        'git branch -d',
      ]);
    case 'stash':
      if (action === 'pop' || action === 'apply' || action === 'branch') return harmOfUnstash(git, step);
      return when(action === 'drop' || action === 'clear', [
        'This deletes stashed work.',
        'leave the stash where it is',
      ]);
    case 'worktree':
      return when(action === 'remove' && git.has('force'), [
        'This deletes a worktree with its uncommitted work.',
        'ad rm',
      ]);
    default:
      return undefined;
  }
}

async function harmOfUnstash(git: GitCall, { place, home, stashes }: JudgedCall): Promise<Harm | undefined> {
  if (!place) return undefined;
  const entries = await stashes.entries(place, home);
  const named = await namedEntries(git, entries, place);
  const foreign = named.find(({ isOwn }) => !isOwn);
  if (!foreign) return undefined;
  const own = entries.findIndex(({ isOwn }) => isOwn);
  const words = replaceUnknown(git.operands.slice(0, git.operands[0] === 'branch' ? 2 : 1).join(' '), '…');
  return [
    `All worktrees share the stash, and this ${named.length > 1 ? 'may take' : 'takes'} ` +
      `stash@{${entries.indexOf(foreign)}} ("${oneLine(foreign.subject, 72)}"), which was not made in this one.`,
    own < 0
      ? 'leave it, since this worktree has stashed nothing'
      : `take your own entry, with git stash ${words} 'stash@{${own}}'`,
  ];
}

function deletesBranchByForce(git: GitCall): boolean {
  const [ref = ''] = git.operands;
  if (git.verb === 'update-ref')
    return git.has('delete') && (ref.startsWith('refs/heads/') || ref.startsWith(UNKNOWN));
  return !git.has('remotes') && (git.has('force-delete') || (git.has('delete') && git.has('force')));
}

async function renamesOverBranch(git: GitCall, place: CheckoutFacts | undefined): Promise<boolean> {
  const [to = '', from = place?.branch] = git.operands.toReversed();
  const forces = git.has('force-move') || (git.has('move') && git.has('force'));
  return Boolean(forces && place && to !== from && (await localBranches(place.directory)).includes(to));
}

async function harmToFiles(git: GitCall, place: CheckoutFacts | undefined): Promise<Harm | undefined> {
  if (namesWholeTree(git, place)) return DISCARDS;
  if (git.verb === 'switch') return undefined;
  const { operands, paths } = git;
  // The first word after `checkout` is a branch, unless it comes from a list of files.
  const isBranch = git.verb === 'checkout' && (paths?.length || !operands[0]?.includes(SOME_FILES));
  const pathspecs = [...operands.slice(isBranch ? 1 : 0), ...(paths ?? [])];
  if (git.has('pathspec-from-file') || pathspecs.some(mayBeAnything)) return DISCARDS_UNKNOWN;
  const [first] = operands;
  const isMany = (word: string) => WHOLE_FOLDER.test(word) || isFolder(pathFrom(git.directory, word) ?? '');
  if (isBranch && first && isMany(first) && place && !(await resolveCommit(place.directory, first)))
    pathspecs.push(first);
  const many = pathspecs.find(isMany);
  if (many === undefined) return undefined;
  return [
    `This discards every uncommitted change in ${oneLine(replaceUnknown(many, '…'), 80)}.`,
    'git stash, or name the files',
  ];
}

/** `src/$name.ts` is no wider than `src`, but `$name` may be the whole tree. */
function mayBeAnything(word: string): boolean {
  return word.includes(SOME_FILES) || (!isKnown(word) && /^[./*]*$/.test(replaceUnknown(word, '')));
}

function namesWholeTree(
  { operands, paths = [], directory }: GitCall,
  place: CheckoutFacts | undefined,
): boolean {
  const top = place?.checkout.directory;
  return [...operands, ...paths].some((pathspec) => {
    if (/^(:\/|:\(top\))?(\.\/*)?\*{0,2}$/.test(pathspec)) return pathspec !== '';
    const path = pathFrom(directory, pathspec);
    return Boolean(path && top && isWithin(top, realPath(path)));
  });
}

async function harmOfPush(git: GitCall, place: CheckoutFacts | undefined): Promise<Harm | undefined> {
  const [, ...refspecs] = [...git.operands, ...(git.paths ?? [])];
  const leased = git.has('force-with-lease');
  if (git.has('force', 'mirror') || refspecs.some((refspec) => refspec.startsWith('+'))) {
    return [
      "A force push can overwrite other people's commits.",
      "--force-with-lease, on the task's own branch",
    ];
  }
  if (!place) return undefined;
  if (leased && git.has('all', 'branches'))
    return ['This rewrites every branch on the remote.', 'push one branch'];
  for (const refspec of refspecs.length > 0 ? refspecs : ['HEAD']) {
    const target = refspec.slice(refspec.indexOf(':') + 1).replace(/^refs\/heads\//, '');
    const deletes = git.has('delete') || refspec.startsWith(':');
    // A lease on "$branch" is nearly always on the task's own.
    const isCurrent = ['HEAD', '@', CURRENT_BRANCH].includes(target) || (target === UNKNOWN && !deletes);
    const branch = isCurrent ? place.branch : target;
    if ((leased || deletes) && !isCurrent && mayBeAnything(target)) {
      const what = `This ${deletes ? 'deletes' : 'rewrites'} branches on the remote that cannot be known beforehand.`;
      return [what, 'name the branches'];
    }
    if ((leased || deletes) && (await isProtected(place.project, branch))) {
      return [`This ${deletes ? 'deletes' : 'rewrites'} ${branch} on the remote.`, 'git revert'];
    }
  }
  return undefined;
}

function harmOfAd({ program, args }: Call): Harm | undefined {
  const { has, operands } = parseOptions(args, 'force|f purge');
  if (program !== 'ad' || has('help')) return undefined;
  if (operands[0] === 'approve')
    return [
      "This answers another agent's permission dialog in the user's name.",
      'tell the user that it waits',
    ];
  if (operands[0] === 'trust')
    return ["This accepts the repository's commands in the user's name.", 'ask the user to run it'];
  if (has('purge')) return ['This erases removed tasks for good.', 'leave them, and they go after 30 days'];
  if (operands[0] !== 'rm' || !has('force')) return undefined;
  return ['This removes a task with work that has not landed.', 'ad rm without --force'];
}

async function harmOfRm(step: JudgedCall): Promise<Harm | undefined> {
  if (step.call.program !== 'rm') return undefined;
  const { has, operands, paths = [] } = parseOptions(step.call.args, 'recursive|r tree|R');
  if (has('help')) return undefined;
  for (const operand of new Set([...operands, ...paths])) {
    // Deleting each file of a list comes to the same as deleting their folder.
    const isMany = has('recursive', 'tree') || operand.includes(SOME_FILES) || WHOLE_FOLDER.test(operand);
    if (operand === '' || !isMany || (await isDisposable(operand, step))) continue;
    const name = mayBeAnything(replaceUnknown(operand, UNKNOWN))
      ? 'what cannot be known beforehand'
      : oneLine(replaceUnknown(operand, '…'), 80);
    return [
      `This deletes ${name} for good, and it is not known to be build output or temporary.`,
      'git rm -r, for tracked files',
    ];
  }
  return undefined;
}
