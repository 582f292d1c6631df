import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LANDING } from '../../checks/clean-checkout.ts';
import { asFailure, Failure } from '../../errors.ts';
import { headsRef, isAncestor, resolveCommit } from '../../git/branches.ts';
import { type Move, undoHalfMove } from '../../git/half-moved.ts';
import { git, tryGit } from '../../git/run.ts';
import { listWorktrees, operationOn } from '../../git/worktrees.ts';
import { uninterrupted } from '../../host/caller.ts';
import { until } from '../../host/processes.ts';
import { abridge } from '../../text/plain.ts';
import { loadTasks } from '../record.ts';
import type { Base } from './upstream.ts';

/** A checkout that is left half moved would look like the user's own edits. */
const UNBROKEN = { ...LANDING, detached: true };
const QUIET_MS = 10_000;
const BRIEF_MS = 4000;

/** Giving up a rebase or a bisect puts the branch back where it was. Returns the checkout that shows the base. */
export async function requireBaseAtRest({ repository, base }: Base): Promise<string | undefined> {
  const worktrees = await listWorktrees(repository);
  const busy = await operationOn(base, worktrees);
  if (!busy)
    return worktrees.find(({ branch, directory }) => branch === base && existsSync(directory))?.directory;
  const { operation, directory } = busy;
  throw new Failure(`A ${operation} of ${base} is under way in ${directory}.`, {
    code: 'base_busy',
    hint: `Finish it, or give it up: git ${operation} ${operation === 'bisect' ? 'reset' : '--abort'}`,
  });
}

/** Fast-forwards a base from one commit to another, for `command`. False if it is no longer at the first. */
export async function fastForward(target: Base, move: Move, command: string): Promise<boolean> {
  const { repository, base } = target;
  const { from, to } = move;
  const cwd = repository.commonDir;
  const isAt = async (commit: string) => (await resolveCommit(cwd, headsRef(base))) === commit;
  const checkout = await requireBaseAtRest(target);
  // An editor runs git all the time, and holds the index for a moment.
  if (checkout === repository.root) await until(() => !existsSync(join(cwd, 'index.lock')), BRIEF_MS);
  if (!(await isAt(from))) return false;
  // Where the base is checked out its files must move too. These flags make git refuse rather than touch an edit.
  const flags = ['--quiet', '--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore'];
  const { stderr } = checkout
    ? await tryGit(checkout, ['merge', ...flags, to], UNBROKEN)
    : await tryGit(cwd, ['update-ref', '-m', command, headsRef(base), to, from], UNBROKEN);
  // git's exit code also speaks for what came after the move.
  if (await isAncestor(cwd, to, headsRef(base))) {
    if (loadTasks(() => {}).some(({ directory }) => directory === checkout))
      await followSubmodules(checkout ?? '', move);
    return true;
  }
  if (!(await isAt(from))) return false;
  const wasHalfMoved = await putBack(target, move);
  throw new Failure(`${base} could not be moved${checkout ? ` in ${checkout}` : ''}.`, {
    code: 'base_not_moved',
    fault: 'machine',
    details: abridge(stderr.trim().split('\n')),
    hint: wasHalfMoved
      ? `Its files are as they were. See that the disk has room and they can be written, then run again: ${command}`
      : `Put aside what is in the way there, then run again: ${command}`,
  });
}

/** Left behind in a parent's worktree, a submodule would look like its change, and its next commit would undo the child's. */
async function followSubmodules(checkout: string, { from, to }: Move): Promise<void> {
  if (!existsSync(join(checkout, '.gitmodules'))) return;
  const changes = await git(checkout, ['diff-tree', '-r', '-z', '--ignore-submodules=none', from, to]);
  for (const [, old, path = ''] of changes.matchAll(/:160000 160000 (\w+) \w+ M\0([^\0]+)/g)) {
    const folder = join(checkout, path);
    if (!existsSync(join(folder, '.git')) || (await resolveCommit(folder, 'HEAD')) !== old) continue;
    const update = ['--literal-pathspecs', 'submodule', '--quiet', 'update', '--recursive', '--', path];
    await tryGit(checkout, update, { env: { GIT_TERMINAL_PROMPT: '0' } });
  }
}

/** Takes back the files that a failed fast-forward wrote. True if there were any. */
export async function putBack(target: Base, move: Move): Promise<boolean> {
  const checkout = await requireBaseAtRest(target);
  if (!checkout || (await resolveCommit(checkout, 'HEAD')) !== move.from) return false;
  try {
    return (await uninterrupted(() => undoHalfMove(checkout, move))) > 0;
  } catch (error) {
    throw new Failure(
      `git could write only some of the new files in ${checkout}, and cannot put the old ones back.`,
      {
        code: 'base_half_moved',
        fault: 'machine',
        details: asFailure(error).details,
        hint: 'See that the disk has room. The next ad command then finishes the merge.',
      },
    );
  }
}

/** Waits for a fast-forward that has outlived the command which began it. */
export async function untilQuiet({ repository, base }: Base): Promise<void> {
  const locks = ['index.lock', `${headsRef(base)}.lock`].map((name) => join(repository.commonDir, name));
  await until(() => !locks.some(existsSync), QUIET_MS);
}
