import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../errors.ts';
import { headsRef, resolveCommit } from '../git/branches.ts';
import { scratchTree } from '../git/dry-merge.ts';
import { askGit } from '../git/run.ts';
import { withScratch } from '../git/scratch.ts';
import { showDiff } from '../git/show-diff.ts';
import { readStatus } from '../git/status.ts';
import { requireBaseCommit } from './landing/candidate.ts';
import type { Task } from './record.ts';

/** Shows all that a task has changed since it parted from its base. Returns git's exit code. */
export async function showChanges(task: Task, flags: string[]): Promise<number> {
  const { repository, directory, name, branch } = task;
  const base = await requireBaseCommit(task);
  const present = existsSync(join(directory, '.git'));
  const cwd = present ? directory : repository.commonDir;
  const head = await resolveCommit(cwd, present ? 'HEAD' : headsRef(branch));
  if (!head) throw new Failure(`${branch}, the branch of ${name}, is gone.`, { hint: `Run: ad rm ${name}` });
  const fork = (await askGit(cwd, ['merge-base', base, head])) ?? base;
  return withScratch(repository, async (scratch) => {
    const now = present ? await scratchTree(cwd, (await readStatus(cwd)).unstaged, scratch) : head;
    return showDiff(cwd, [...flags, fork, now], scratch);
  });
}
