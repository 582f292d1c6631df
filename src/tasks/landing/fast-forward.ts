import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../errors.ts';
import { headsRef, resolveCommit } from '../../git/branches.ts';
import { tryGit } from '../../git/run.ts';
import { listWorktrees } from '../../git/worktrees.ts';
import { until } from '../../host/processes.ts';
import type { Task } from '../record.ts';
import { LANDING } from './clean-checkout.ts';

/** A checkout that is left half moved would look like the user's own edits. */
const UNBROKEN = { ...LANDING, detached: true };
const QUIET_MS = 10_000;

/** Waits for a fast-forward that has outlived the command which began it. */
export async function untilQuiet({ repository, base }: Task): Promise<void> {
  const locks = ['index.lock', `${headsRef(base)}.lock`].map((name) => join(repository.commonDir, name));
  await until(() => !locks.some(existsSync), QUIET_MS);
}

/** Fast-forwards the task's base from one commit to another. False if it is no longer at the first. */
export async function fastForward(
  { repository, base, name }: Task,
  from: string,
  to: string,
): Promise<boolean> {
  const cwd = repository.commonDir;
  const isUnmoved = async () => (await resolveCommit(cwd, headsRef(base))) === from;
  const checkout = (await listWorktrees(repository)).find(
    ({ branch, directory }) => branch === base && existsSync(directory),
  );
  if (!(await isUnmoved())) return false;
  // Where the base is checked out its files must move too. These flags make git refuse rather than touch an edit.
  const { code, stderr } = checkout
    ? await tryGit(
        checkout.directory,
        ['merge', '--quiet', '--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore', to],
        UNBROKEN,
      )
    : await tryGit(cwd, ['update-ref', '-m', `ad merge ${name}`, headsRef(base), to, from], UNBROKEN);
  if (code === 0) return true;
  // The move may have been made, and only what came after it have failed.
  if ((await resolveCommit(cwd, headsRef(base))) === to) return true;
  if (!(await isUnmoved())) return false;
  throw new Failure(`${base} could not be moved${checkout ? ` in ${checkout.directory}` : ''}.`, {
    code: 'base_not_moved',
    fault: 'machine',
    details: stderr.trim().split('\n'),
    hint: `Put aside what is in the way there, then run again: ad merge ${name}`,
  });
}
