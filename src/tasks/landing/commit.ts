import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../errors.ts';
import { git, tryGit } from '../../git/run.ts';
import { workingTree } from '../../git/snapshot.ts';
import { readStatus } from '../../git/status.ts';
import { operationInProgress } from '../../git/worktrees.ts';
import { uninterrupted } from '../../host/caller.ts';
import type { Session } from '../../sessions/record.ts';
import { failureExcerpt } from '../../text/excerpt.ts';
import { abridge } from '../../text/plain.ts';
import { requireIdle } from '../busy.ts';
import { commitOnHost } from '../hosts/branch.ts';
import type { Task } from '../record.ts';
import { isRemote } from '../record.ts';
import { offItsBranch, requireCommitted, worktreeStateOf } from '../worktree-state.ts';
import { commitTree } from './build.ts';

/**
 * Commits all that a task has not, through the repository's hooks. Returns the commit, or nothing if there was no need.
 * A dry run makes one that is on no branch.
 */
export async function commitEverything(
  task: Task,
  sessions: Session[],
  { message, dryRun }: { message: string; dryRun?: boolean },
): Promise<string | undefined> {
  const { name, directory, branch } = task;
  if (isRemote(task) && dryRun)
    throw new Failure(`A dry run cannot take in what is uncommitted on ${task.host}.`, {
      hint: 'Leave out -m.',
    });
  if (isRemote(task)) return commitOnHost(task, message);
  requireIdle(task, sessions);
  if (!existsSync(join(directory, '.git'))) return undefined;
  if (await operationInProgress(directory)) await requireCommitted(task);
  const [{ lines, head }, { checkedOut }] = await Promise.all([readStatus(directory), worktreeStateOf(task)]);
  if (lines.length === 0) return undefined;
  if (checkedOut !== branch) throw await offItsBranch(task, checkedOut);
  // A stash that did not apply leaves these with no merge in progress, and `commit --all` would take their markers.
  const unmerged = lines.filter((line) => /^(U.|.U|AA|DD) /.test(line));
  if (unmerged.length > 0)
    throw new Failure(`${name} has conflicts that are not resolved:`, {
      code: 'uncommitted',
      details: abridge(unmerged),
      hint: `Resolve them in ${directory}, and mark each with: git add <file>`,
    });
  const untracked = lines.flatMap((line) => (line.startsWith('?? ') ? line.slice(3) : []));
  const nested = untracked.filter((path) => path.endsWith('/'));
  if (nested.length > 0)
    throw new Failure(`${name} holds other repositories, whose files a commit would leave out:`, {
      code: 'uncommitted',
      details: nested,
      hint: 'Ignore them, or add them as submodules.',
    });
  if (dryRun) return commitTree(directory, await workingTree(directory), [head], `${message}\n`);

  const onUntracked = (...command: string[]) =>
    untracked.length > 0 &&
    git(directory, ['--literal-pathspecs', ...command, '--pathspec-from-file=-', '--pathspec-file-nul'], {
      input: untracked.join('\0'),
    });
  try {
    // With these and `--all`, a commit that is refused leaves the index as it was.
    await onUntracked('add', '--intent-to-add');
    const { code, stdout, stderr } = await tryGit(directory, [
      'commit',
      '--quiet',
      '--all',
      '--message',
      message,
    ]);
    if (code !== 0)
      throw new Failure(`git refused to commit the work of ${name}.`, {
        code: 'commit_refused',
        fault: 'task',
        details: failureExcerpt(stdout + stderr),
        hint: `Mend that in ${directory}, then try again.`,
      });
  } catch (error) {
    await uninterrupted(() => onUntracked('reset', '--quiet'));
    throw error;
  }
  return git(directory, ['rev-parse', 'HEAD']);
}
